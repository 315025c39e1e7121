# Written by scripts/refit.
schema_version: 1
name: b200
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: assumed
  notes: No table of this GPU bears on these. As times, and as shares of its own peaks, they are the mean of the fits of its architecture or else of the Hopper and Blackwell GPUs. What no table measures is a round figure.
  overrides: [host, interconnect, fitted_law]
host:
  front_end_s_per_request: 0.002
  front_end_s_per_token: 2e-06
  step_s: 0.001
  step_s_per_request: 5e-06
interconnect:
  inter_node:
    link_latency_s: 2.5e-05
    derate: 0.8
fitted_law:
  bare: true
  elementwise:
    floor_s: 4e-07
    memory_ratio: 0.85
  experts:
    balanced_variance_ratio: 0.1466
    dispatched_fp4:
      memory_ratio: 1.01
      compute_ratio: 0.6842
      floor_ratio: 4.913
      serial_ratio: 1.269
  sparse_attention:
    indexer_floor_s: 6e-06
  state:
    floor_ratio: 1
    memory_ratio: 1
    prefill_ratio: 1
  all_reduce:
    quantized_bytes_ratio: 1
  exchange:
    low_latency:
      far_latency_s: 1.379e-05
      far_derate: 0.9221
    high_throughput:
      far_latency_s: 7.442e-05
      far_derate: 0.7582
    one_sided:
      latency_s: 3.539e-05
      derate: 0.7018
    two_sided:
      latency_s: 3.923e-05
      derate: 0.5816
  kv_transfer:
    s_per_layer: 1.502e-05
    derate: 0.7953
  host:
    gap_s: 0.0002
    gap_s_per_request: 3e-06
    gap_s_per_draft: 0.0003
    gap_s_per_drafting_request: 1e-05
    gap_s_among_ranks: 0.001
    stream_s_per_chunk: 1e-05
    request_delay_s: 0.01
    handoff_delay_s: 0.03
    eager_s_per_kernel: 4e-05
    eager_s_per_expert_layer: 0.0003
    eager_s_per_latent_layer: 0.0002
    eager_s_per_state_layer: 0.001
