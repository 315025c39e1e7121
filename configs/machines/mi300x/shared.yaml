# Written by scripts/refit.
schema_version: 1
name: mi300x
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: assumed
  notes: No table of this GPU bears on these. As times, and as shares of its own peaks, they are the mean of the fits of its architecture or else of the Hopper and Blackwell GPUs. What no table measures is a round figure.
  overrides: [host, device, interconnect, fitted_law]
host:
  front_end_s_per_request: 0.002
  front_end_s_per_token: 2e-06
  step_s: 0.001
  step_s_per_request: 5e-06
device:
  kernel_launch_s: 2.234e-06
  memory:
    derate: 0.9041
  compute:
    derate: 0.7988
interconnect:
  intra_node:
    link_latency_s: 6.25e-06
    derate: 0.753
  inter_node:
    link_latency_s: 2.5e-05
    derate: 0.8
fitted_law:
  bare: true
  range:
    max_step_tokens: 16384
    max_requests: 512
    max_context_tokens: 16384
  product:
    floor_s: 2.382e-06
    serial_share: 0.1638
    quantized_memory_ratio: 0.9907
    fp8_compute_ratio: 0.9262
    fp4_compute_ratio: 0.5936
    block_compute_ratio: 0.8859
  elementwise:
    floor_s: 4e-07
    memory_ratio: 0.85
    cast_memory_ratio: 0.6177
  experts:
    floor_s: 7.518e-06
    serial_share: 0.6207
    padding_columns: 54.22
    routing_skew: 0.5222
    weight_only_routing_ratio: 0.2822
    memory_ratio: 1.034
    compute_ratio: 0.6531
    quantized_memory_ratio: 0.9269
    quantized_compute_ratio: 0.8975
    weight_only_memory_ratio: 0.6401
    weight_only_compute_ratio: 0.3287
    weight_only_floor_ratio: 3.115
    weight_only_serial_ratio: 1.819
    quantized_floor_ratio: 0.9174
    quantized_routing_ratio: 1.089
    floor_ratio: 0.5894
    routing_ratio: 2.194
    ramp_experts: 0.4136
    load_variance_ratio: 5.795
    balanced_variance_ratio: 0.1466
    block_fp8:
      memory_ratio: 0.9959
      compute_ratio: 0.6765
      floor_ratio: 1.811
      routing_ratio: 0.4059
    fp4:
      memory_ratio: 0.9751
      compute_ratio: 1.277
      floor_ratio: 1.127
      routing_ratio: 0.707
    weight_only_fp4:
      memory_ratio: 1.249
      compute_ratio: 5.259
      floor_ratio: 0.6184
      routing_ratio: 2.4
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
    floor_s: 8.962e-06
    memory_ratio: 1.067
    compute_ratio: 1.168
    fp8_memory_ratio: 0.8632
    fp8_compute_ratio: 0.9487
    softmax_columns: 107.4
    tile_tokens: 612.6
    s_per_kv_head: 6.44e-09
    s_per_context_token: 8.877e-11
  latent_attention:
    floor_s: 1.156e-05
    memory_ratio: 0.8162
    s_per_context_token: 1.065e-10
    s_per_head: 4.387e-10
    serial_share: 0.1693
    compute_ratio: 0.8993
    fp8_memory_ratio: 0.8569
    fp8_compute_ratio: 1.467
    prefill_ratio: 0.9944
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
    ring_latency_s: 7.298e-06
    pair_latency_ratio: 0.9495
    pair_bandwidth_ratio: 0.1429
    quantized_bytes_ratio: 1
  exchange:
    gather:
      latency_s: 1.501e-05
      derate: 0.6207
      s_per_rank: 2.447e-06
    one_sided:
      latency_s: 3.539e-05
      derate: 0.7018
    two_sided:
      latency_s: 3.923e-05
      derate: 0.5816
  kv_transfer:
    s_per_layer: 1.502e-05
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
