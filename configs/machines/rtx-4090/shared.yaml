# Written by scripts/refit.
schema_version: 1
name: rtx-4090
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
  intra_node:
    link_latency_s: 7.803e-06
    derate: 0.05991
  inter_node:
    link_latency_s: 2.5e-05
    derate: 0.8
fitted_law:
  bare: true
  product:
    quantized_memory_ratio: 0.8804
    fp8_compute_ratio: 0.8371
    fp4_compute_ratio: 0.5936
    block_compute_ratio: 0.7261
  elementwise:
    cast_memory_ratio: 0.9946
  experts:
    floor_s: 5.888e-06
    serial_share: 0.3439
    padding_columns: 11.06
    routing_skew: 0.3812
    weight_only_routing_ratio: 1.215
    memory_ratio: 1.064
    compute_ratio: 1.093
    quantized_memory_ratio: 1.012
    quantized_compute_ratio: 1.281
    weight_only_memory_ratio: 1.063
    weight_only_compute_ratio: 1.021
    weight_only_floor_ratio: 2.203
    weight_only_serial_ratio: 1.048
    quantized_floor_ratio: 0.8689
    quantized_routing_ratio: 0.8724
    floor_ratio: 0.1192
    routing_ratio: 0.9964
    ramp_experts: 0.2573
    load_variance_ratio: 51.57
    balanced_variance_ratio: 0.1466
    block_fp8:
      memory_ratio: 1.003
      compute_ratio: 1.131
      floor_ratio: 1.776
      routing_ratio: 0.9678
    fp4:
      memory_ratio: 0.9751
      compute_ratio: 1.277
      floor_ratio: 1.127
      routing_ratio: 0.707
    weight_only_fp4:
      memory_ratio: 0.9516
      compute_ratio: 1.277
      floor_ratio: 1.117
      routing_ratio: 0.5966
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
  attention:
    fp8_memory_ratio: 1.077
    fp8_compute_ratio: 1.008
  latent_attention:
    floor_s: 1.159e-05
    memory_ratio: 1.144
    s_per_context_token: 1.062e-10
    s_per_head: 4.586e-10
    serial_share: 0.2854
    compute_ratio: 0.1512
    fp8_memory_ratio: 0.8569
    fp8_compute_ratio: 1.467
    prefill_ratio: 0.7045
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
    ring_latency_s: 1.014e-05
    pair_latency_ratio: 0.7037
    pair_bandwidth_ratio: 9.721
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
