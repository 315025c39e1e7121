# Written by scripts/refit.
schema_version: 1
name: l40s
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
  product:
    fp4_compute_ratio: 0.5936
  elementwise:
    floor_s: 4e-07
    memory_ratio: 0.85
  experts:
    balanced_variance_ratio: 0.1466
    fp4:
      memory_ratio: 0.9751
      compute_ratio: 1.277
      floor_ratio: 1.127
      routing_ratio: 0.707
    dispatched_block_fp8:
      memory_ratio: 0.9737
      compute_ratio: 2.001
      floor_ratio: 0.4751
      serial_ratio: 0.5791
    dispatched_fp4:
      memory_ratio: 1.01
      compute_ratio: 0.6842
      floor_ratio: 4.913
      serial_ratio: 1.269
  latent_attention:
    fp8_memory_ratio: 0.8569
    fp8_compute_ratio: 1.467
    fp8_prefill_ratio: 1.041
  sparse_attention:
    memory_ratio: 0.8413
    fp8_gain: 1.823
    prefill_memory_ratio: 0.7268
    compute_ratio: 0.7526
    indexer_floor_s: 6e-06
    indexer_memory_ratio: 0.9475
    indexer_compute_ratio: 1.266
    indexer_s_per_score: 3.254e-12
  state:
    floor_ratio: 1
    memory_ratio: 1
    prefill_ratio: 1
  all_reduce:
    quantized_bytes_ratio: 1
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
