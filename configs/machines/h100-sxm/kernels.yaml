# Written by scripts/refit.
schema_version: 1
name: h100-sxm
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0), and on Mooncake's KV transfers (Apache-2.0).
  overrides: [device, interconnect, fitted_law]
device:
  kernel_launch_s: 2.201e-06
  memory:
    derate: 0.8651
  compute:
    derate: 0.8302
interconnect:
  intra_node:
    link_latency_s: 5.101e-06
    derate: 0.8215
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 1.64e-06
    serial_share: 0.1176
    quantized_memory_ratio: 1.061
    fp8_compute_ratio: 0.8459
    block_compute_ratio: 1.009
  elementwise:
    cast_memory_ratio: 0.4479
  experts:
    floor_s: 8.689e-06
    serial_share: 0.5502
    padding_columns: 52.27
    routing_skew: 0.479
    weight_only_routing_ratio: 0.9117
    memory_ratio: 1.102
    compute_ratio: 0.724
    quantized_memory_ratio: 0.9363
    quantized_compute_ratio: 0.6505
    weight_only_memory_ratio: 0.93
    weight_only_compute_ratio: 0.5382
    weight_only_floor_ratio: 1.309
    weight_only_serial_ratio: 1.876
    quantized_floor_ratio: 0.6897
    quantized_routing_ratio: 2.867
    floor_ratio: 1.299
    routing_ratio: 0.6928
    ramp_experts: 0.4412
    load_variance_ratio: 3.99
    block_fp8:
      memory_ratio: 1.037
      compute_ratio: 0.9258
      floor_ratio: 1.019
      routing_ratio: 1.059
    weight_only_fp4:
      memory_ratio: 0.8535
      compute_ratio: 2.596
      floor_ratio: 1.421
      routing_ratio: 0.758
  attention:
    floor_s: 1.074e-05
    memory_ratio: 1.092
    compute_ratio: 1.161
    fp8_memory_ratio: 0.7653
    fp8_compute_ratio: 0.8725
    softmax_columns: 68.13
    tile_tokens: 532.3
    s_per_kv_head: 1.763e-08
    s_per_context_token: 9.79e-11
  latent_attention:
    floor_s: 1.12e-05
    memory_ratio: 0.9621
    s_per_context_token: 1.02e-10
    s_per_head: 3.615e-10
    serial_share: 0.1283
    compute_ratio: 0.833
    fp8_memory_ratio: 0.5529
    fp8_compute_ratio: 1.302
    prefill_ratio: 0.8258
    fp8_prefill_ratio: 1.009
  all_reduce:
    ring_latency_s: 4.525e-06
    pair_latency_ratio: 0.8444
    pair_bandwidth_ratio: 0.7032
  exchange:
    gather:
      latency_s: 1.123e-05
      derate: 0.6337
      s_per_rank: 1.89e-06
    low_latency:
      latency_s: 2.316e-05
      derate: 0.5004
    high_throughput:
      latency_s: 6.627e-05
      derate: 0.6356
  kv_transfer:
    s_per_layer: 1.502e-05
    derate: 0.7953
