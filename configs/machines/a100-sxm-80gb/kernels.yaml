# Written by scripts/refit.
schema_version: 1
name: a100-sxm-80gb
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0).
  overrides: [device, interconnect, fitted_law]
device:
  kernel_launch_s: 2.26e-06
  memory:
    derate: 0.8147
  compute:
    derate: 0.8829
interconnect:
  intra_node:
    link_latency_s: 6.089e-06
    derate: 0.6582
fitted_law:
  bare: true
  range:
    max_step_tokens: 8192
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 2.544e-06
    serial_share: 0.5283
    s_per_input: 2.546e-10
  experts:
    floor_s: 1.239e-05
    serial_share: 0.3794
    padding_columns: 22.49
    routing_skew: 0.7589
    memory_ratio: 0.6979
    compute_ratio: 0.4418
    routing_ratio: 1.118
    load_variance_ratio: 3.915
  attention:
    floor_s: 1.845e-05
    memory_ratio: 0.928
    compute_ratio: 0.8991
    softmax_columns: 133.6
    s_per_kv_head: 8.337e-09
    s_per_context_token: 2.6e-10
  latent_attention:
    memory_ratio: 0.5273
  all_reduce:
    ring_latency_s: 6.499e-06
    pair_latency_ratio: 0.8341
    pair_bandwidth_ratio: 0.8967
  exchange:
    gather:
      latency_s: 2.236e-05
      derate: 0.518
      s_per_rank: 2.015e-06
