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
  kernel_launch_s: 2.205e-06
  memory:
    derate: 0.9816
  compute:
    derate: 0.8749
interconnect:
  intra_node:
    link_latency_s: 5.109e-06
    derate: 0.8225
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 1.169e-06
    serial_share: 0.3457
    quantized_memory_ratio: 0.932
    fp8_compute_ratio: 0.8263
    block_compute_ratio: 1.021
    s_per_input: 3.084e-10
  elementwise:
    cast_memory_ratio: 0.3408
    block_cast_memory_ratio: 1.209
  experts:
    floor_s: 1.733e-05
    serial_share: 0.7581
    padding_columns: 33.35
    routing_skew: 0.4956
    weight_only_routing_ratio: 0.5073
    memory_ratio: 0.9308
    compute_ratio: 0.6419
    quantized_memory_ratio: 0.9899
    quantized_compute_ratio: 0.8222
    weight_only_memory_ratio: 0.909
    weight_only_compute_ratio: 0.5469
    weight_only_floor_ratio: 1.416
    routing_ratio: 0.953
    load_variance_ratio: 2.17
    block_fp8:
      memory_ratio: 0.9838
      compute_ratio: 0.896
      floor_ratio: 0.9242
      routing_ratio: 1.623
    weight_only_fp4:
      memory_ratio: 0.8892
      compute_ratio: 3.178
      floor_ratio: 1.371
      routing_ratio: 0.7071
  attention:
    floor_s: 1.137e-05
    memory_ratio: 0.9934
    compute_ratio: 0.8537
    fp8_memory_ratio: 0.802
    fp8_compute_ratio: 0.9088
    softmax_columns: 76.39
    s_per_kv_head: 1.865e-08
    s_per_context_token: 8.341e-11
  latent_attention:
    memory_ratio: 0.7376
  all_reduce:
    ring_latency_s: 4.457e-06
    pair_latency_ratio: 0.8422
    pair_bandwidth_ratio: 0.7002
  exchange:
    gather:
      latency_s: 1.136e-05
      derate: 0.635
      s_per_rank: 1.865e-06
    low_latency:
      latency_s: 2.317e-05
      derate: 0.5007
    high_throughput:
      latency_s: 6.627e-05
      derate: 0.6356
  kv_transfer:
    s_per_layer: 1.502e-05
    derate: 0.7953
