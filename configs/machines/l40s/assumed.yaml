schema_version: 1
name: l40s
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: assumed
  notes: >-
    A typical node of eight GPUs, and starting values for what other fragments measure. The reserve
    at width 1 is that of h100-sxm. Wider groups add 0.42 GiB to width 1, as two H100 did in a log
    of llm-d-planner from before vLLM 0.17, and 0.1 GiB more from width 4.
host:
  cores: 64
  front_end_s_per_request: 1.0e-3
  front_end_s_per_token: 2.0e-6
  step_s: 1.5e-3
  step_s_per_request: 1.0e-5
device:
  count_per_node: 8
  kernel_launch_s: 3.0e-6
  memory: {derate: 0.8}
  compute: {derate: 0.6}
  runtime_constants:
    driver_and_collective_reserve_bytes:
      1: 268435456  # 0.25 GiB
      2: 719407022  # 0.67 GiB
      4: 826781204  # 0.77 GiB
      8: 826781204  # 0.77 GiB
      16: 826781204  # 0.77 GiB
      32: 826781204  # 0.77 GiB
      64: 826781204  # 0.77 GiB
interconnect:
  intra_node: {link_latency_s: 15.0e-6, derate: 0.5}
  inter_node: {link_bandwidth_bytes_per_s: 25.0e+9, link_latency_s: 2.5e-5, derate: 0.8}
  host_link: {derate: 0.75}
  router_relay_s: 1.0e-4
