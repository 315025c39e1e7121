schema_version: 1
name: mi325x
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: assumed
  notes: >-
    A typical node of eight GPUs, and starting values for what other fragments measure. The reserve
    is that of h100-sxm.
host:
  cores: 96
  front_end_s_per_request: 1.0e-3
  front_end_s_per_token: 2.0e-6
  step_s: 1.5e-3
  step_s_per_request: 1.0e-5
device:
  count_per_node: 8
  runtime_constants:
    driver_and_collective_reserve_bytes:
      1: 268435456  # 0.25 GiB
      2: 2244120412  # 2.09 GiB
      4: 2351494595  # 2.19 GiB
      8: 2351494595  # 2.19 GiB
      16: 2351494595  # 2.19 GiB
      32: 2351494595  # 2.19 GiB
      64: 2351494595  # 2.19 GiB
interconnect:
  inter_node: {link_bandwidth_bytes_per_s: 50.0e+9, link_latency_s: 2.5e-5, derate: 0.8}
  host_link: {derate: 0.75}
  router_relay_s: 1.0e-4
