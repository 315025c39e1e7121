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
  kernel_launch_s: 2.237e-06
  memory:
    derate: 0.7723
  compute:
    derate: 0.8871
interconnect:
  intra_node:
    link_latency_s: 6.083e-06
    derate: 0.6583
fitted_law:
  bare: true
  range:
    max_step_tokens: 8192
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 3.414e-06
    serial_share: 0.4473
  experts:
    floor_s: 9.209e-06
    serial_share: 0.3493
    padding_columns: 22.53
    routing_skew: 0.6981
    memory_ratio: 0.813
    compute_ratio: 0.4816
    floor_ratio: 1.609
    routing_ratio: 0.94
    ramp_experts: 0.4936
    load_variance_ratio: 5.225
  attention:
    floor_s: 1.762e-05
    memory_ratio: 0.9745
    compute_ratio: 1.003
    softmax_columns: 114.9
    tile_tokens: 207.9
    s_per_kv_head: 1.033e-08
    s_per_context_token: 3.218e-10
  latent_attention:
    floor_s: 1.159e-05
    memory_ratio: 0.6411
    s_per_context_token: 1.075e-10
    s_per_head: 4.398e-10
    serial_share: 0.2168
    compute_ratio: 0.115
    prefill_ratio: 0.6029
  all_reduce:
    ring_latency_s: 6.466e-06
    pair_latency_ratio: 0.8357
    pair_bandwidth_ratio: 0.8956
  exchange:
    gather:
      latency_s: 2.227e-05
      derate: 0.5184
      s_per_rank: 2.039e-06
