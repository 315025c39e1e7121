# Written by scripts/refit.
schema_version: 1
name: b300
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0).
  overrides: [device, interconnect, fitted_law]
device:
  kernel_launch_s: 2.231e-06
  memory:
    derate: 1
  compute:
    derate: 0.8114
interconnect:
  intra_node:
    link_latency_s: 7.735e-06
    derate: 0.7043
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 9.507e-07
    serial_share: 0.1714
    quantized_memory_ratio: 0.9964
    fp8_compute_ratio: 0.8334
    fp4_compute_ratio: 0.5175
    block_compute_ratio: 0.9339
    s_per_input: 3.806e-10
  elementwise:
    cast_memory_ratio: 0.2066
    block_cast_memory_ratio: 4.284
  experts:
    floor_s: 1.73e-06
    serial_share: 0.6236
    padding_columns: 38.54
    routing_skew: 0.5693
    weight_only_routing_ratio: 0.192
    memory_ratio: 0.8648
    compute_ratio: 0.5831
    quantized_memory_ratio: 0.9655
    quantized_compute_ratio: 1.183
    weight_only_memory_ratio: 0.5442
    weight_only_compute_ratio: 0.2842
    weight_only_floor_ratio: 2.589
    routing_ratio: 2.56
    load_variance_ratio: 3.887
    block_fp8:
      memory_ratio: 0.9679
      compute_ratio: 0.5354
      floor_ratio: 1.664
      routing_ratio: 0.2418
    fp4:
      memory_ratio: 0.9459
      compute_ratio: 1.209
      floor_ratio: 0.9397
      routing_ratio: 0.633
    weight_only_fp4:
      memory_ratio: 1.603
      compute_ratio: 6.786
      floor_ratio: 0.5174
      routing_ratio: 3.411
  attention:
    floor_s: 7.364e-06
    memory_ratio: 0.9728
    compute_ratio: 1.054
    fp8_memory_ratio: 0.9735
    fp8_compute_ratio: 1.077
    softmax_columns: 199.4
    s_per_kv_head: 3.372e-09
    s_per_context_token: 8.957e-11
  latent_attention:
    memory_ratio: 0.8829
  all_reduce:
    ring_latency_s: 1.035e-05
    pair_latency_ratio: 0.941
    pair_bandwidth_ratio: 0.7349
  exchange:
    gather:
      latency_s: 1.722e-05
      derate: 0.5922
      s_per_rank: 2.595e-06
    low_latency:
      latency_s: 3.936e-05
      derate: 0.5982
    high_throughput:
      latency_s: 8.607e-05
      derate: 0.3311
