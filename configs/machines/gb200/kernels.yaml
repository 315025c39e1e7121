# Written by scripts/refit.
schema_version: 1
name: gb200
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0).
  overrides: [device, interconnect, fitted_law]
device:
  kernel_launch_s: 2.275e-06
  memory:
    derate: 1
  compute:
    derate: 0.7585
interconnect:
  intra_node:
    link_latency_s: 5.229e-06
    derate: 0.7647
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 1.513e-06
    serial_share: 0.1698
    quantized_memory_ratio: 0.933
    fp8_compute_ratio: 0.8523
    fp4_compute_ratio: 0.7336
    block_compute_ratio: 0.9302
    s_per_input: 3.624e-10
  elementwise:
    cast_memory_ratio: 0.1941
    block_cast_memory_ratio: 4.836
  experts:
    floor_s: 1.836e-06
    serial_share: 0.6665
    padding_columns: 39.33
    routing_skew: 0.5566
    weight_only_routing_ratio: 0.2356
    memory_ratio: 0.8918
    compute_ratio: 0.6027
    quantized_memory_ratio: 0.958
    quantized_compute_ratio: 1.175
    weight_only_memory_ratio: 0.5454
    weight_only_compute_ratio: 0.257
    weight_only_floor_ratio: 2.501
    routing_ratio: 2.569
    load_variance_ratio: 5.112
    balanced_variance_ratio: 0.1479
    block_fp8:
      memory_ratio: 0.9632
      compute_ratio: 0.526
      floor_ratio: 1.642
      routing_ratio: 0.2418
    fp4:
      memory_ratio: 0.9643
      compute_ratio: 1.32
      floor_ratio: 0.9371
      routing_ratio: 0.576
    weight_only_fp4:
      memory_ratio: 1.594
      compute_ratio: 7.676
      floor_ratio: 0.55
      routing_ratio: 2.829
    dispatched_block_fp8:
      memory_ratio: 0.8464
      compute_ratio: 2.018
      floor_ratio: 0.6171
      serial_ratio: 0.5845
    dispatched_fp4:
      memory_ratio: 1.029
      compute_ratio: 0.6345
      floor_ratio: 3.406
      serial_ratio: 1.147
  attention:
    floor_s: 8.686e-06
    memory_ratio: 1.058
    compute_ratio: 0.9019
    fp8_memory_ratio: 0.8994
    fp8_compute_ratio: 1.073
    softmax_columns: 248.7
    s_per_kv_head: 3.59e-09
    s_per_context_token: 8.418e-11
  latent_attention:
    memory_ratio: 0.8867
  all_reduce:
    ring_latency_s: 1.149e-05
    pair_latency_ratio: 1.092
    pair_bandwidth_ratio: 0.6392
  exchange:
    gather:
      latency_s: 1.873e-05
      derate: 0.6631
      s_per_rank: 2.449e-06
    low_latency:
      latency_s: 2.992e-05
      derate: 0.7042
    high_throughput:
      latency_s: 7.469e-05
      derate: 0.3221
    one_sided:
      latency_s: 3.635e-05
      derate: 0.7439
    two_sided:
      latency_s: 3.872e-05
      derate: 0.6116
