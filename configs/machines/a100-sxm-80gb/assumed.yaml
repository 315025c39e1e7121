schema_version: 1
name: a100-sxm-80gb
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: assumed
  notes: >-
    A typical node of eight GPUs, and starting values for what other fragments measure. The reserve
    at width 1 is that of h100-sxm, and widths 4 and 8 add the 0.1 GiB that they add there to width
    2.
host:
  cores: 128
  front_end_s_per_request: 1.0e-3
  front_end_s_per_token: 2.0e-6
  step_s: 1.5e-3
  step_s_per_request: 1.0e-5
device:
  count_per_node: 8
  kernel_launch_s: 3.5e-6
  memory: {derate: 0.75}
  compute: {derate: 0.9}
  runtime_constants:
    driver_and_collective_reserve_bytes:
      1: 268435456  # 0.25 GiB
      4: 375809638  # 0.35 GiB
      8: 375809638  # 0.35 GiB
      16: 375809638  # 0.35 GiB
      32: 375809638  # 0.35 GiB
      64: 375809638  # 0.35 GiB
interconnect:
  intra_node: {link_latency_s: 5.5e-6, derate: 0.59}
  inter_node: {link_bandwidth_bytes_per_s: 25.0e+9, link_latency_s: 2.5e-5, derate: 0.8}
  host_link: {derate: 0.75}
  router_relay_s: 1.0e-4
