# Written by scripts/refit.
schema_version: 1
name: h200-sxm
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0).
  overrides: [device, interconnect, fitted_law]
device:
  kernel_launch_s: 2.202e-06
  memory:
    derate: 0.8382
  compute:
    derate: 0.8203
interconnect:
  intra_node:
    link_latency_s: 5.079e-06
    derate: 0.8596
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 1.925e-06
    serial_share: 0.1317
    quantized_memory_ratio: 1.047
    fp8_compute_ratio: 0.9992
    block_compute_ratio: 0.8466
  elementwise:
    cast_memory_ratio: 0.3314
  experts:
    floor_s: 9.23e-06
    serial_share: 0.6376
    padding_columns: 68.16
    routing_skew: 0.5092
    weight_only_routing_ratio: 0.9628
    memory_ratio: 1.134
    compute_ratio: 0.8415
    quantized_memory_ratio: 0.8782
    quantized_compute_ratio: 0.5161
    weight_only_memory_ratio: 0.741
    weight_only_compute_ratio: 0.4347
    weight_only_floor_ratio: 1.159
    weight_only_serial_ratio: 1.562
    quantized_floor_ratio: 0.6716
    quantized_routing_ratio: 3.07
    floor_ratio: 1.355
    routing_ratio: 0.5547
    ramp_experts: 0.4798
    load_variance_ratio: 3.965
    block_fp8:
      memory_ratio: 1.037
      compute_ratio: 1.165
      floor_ratio: 1.005
      routing_ratio: 0.994
    weight_only_fp4:
      memory_ratio: 0.7561
      compute_ratio: 2.584
      floor_ratio: 1.478
      routing_ratio: 0.892
    dispatched_block_fp8:
      memory_ratio: 1.058
      compute_ratio: 1.5
      floor_ratio: 0.6551
      serial_ratio: 0.5892
  attention:
    floor_s: 1.093e-05
    memory_ratio: 1.095
    compute_ratio: 1.168
    fp8_memory_ratio: 0.6228
    fp8_compute_ratio: 0.8543
    softmax_columns: 65.76
    tile_tokens: 559.3
    s_per_kv_head: 1.988e-08
    s_per_context_token: 1.076e-10
  latent_attention:
    floor_s: 1.123e-05
    memory_ratio: 0.8225
    s_per_context_token: 1.051e-10
    s_per_head: 3.35e-10
    serial_share: 0.1426
    compute_ratio: 0.8941
    fp8_memory_ratio: 0.5362
    fp8_compute_ratio: 1.176
    prefill_ratio: 0.8302
    fp8_prefill_ratio: 1.005
  sparse_attention:
    memory_ratio: 0.9479
    fp8_gain: 2.027
    prefill_memory_ratio: 0.8432
    compute_ratio: 0.6766
    indexer_memory_ratio: 1.021
    indexer_compute_ratio: 1.249
    indexer_s_per_score: 3.606e-12
  all_reduce:
    ring_latency_s: 3.894e-06
    pair_latency_ratio: 0.8748
    pair_bandwidth_ratio: 0.6824
  exchange:
    gather:
      latency_s: 1.039e-05
      derate: 0.6618
      s_per_rank: 2.212e-06
    low_latency:
      latency_s: 2.126e-05
      derate: 0.51
      far_latency_s: 1.379e-05
      far_derate: 0.9221
    high_throughput:
      latency_s: 6.701e-05
      derate: 0.6513
      far_latency_s: 7.442e-05
      far_derate: 0.7582
