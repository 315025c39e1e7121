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
  kernel_launch_s: 2.229e-06
  memory:
    derate: 0.9047
  compute:
    derate: 0.804
interconnect:
  intra_node:
    link_latency_s: 7.732e-06
    derate: 0.7012
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 2.306e-06
    serial_share: 0.1698
    quantized_memory_ratio: 1.03
    fp8_compute_ratio: 0.9128
    fp4_compute_ratio: 0.4924
    block_compute_ratio: 0.8794
  elementwise:
    cast_memory_ratio: 0.7968
  experts:
    floor_s: 6.814e-06
    serial_share: 0.6385
    padding_columns: 50.83
    routing_skew: 0.5258
    weight_only_routing_ratio: 0.1444
    memory_ratio: 1.023
    compute_ratio: 0.5897
    quantized_memory_ratio: 0.9221
    quantized_compute_ratio: 1.143
    weight_only_memory_ratio: 0.5679
    weight_only_compute_ratio: 0.2832
    weight_only_floor_ratio: 4.632
    weight_only_serial_ratio: 2.288
    quantized_floor_ratio: 1.001
    quantized_routing_ratio: 0.6474
    floor_ratio: 0.4034
    routing_ratio: 4.353
    ramp_experts: 0.3586
    load_variance_ratio: 7.053
    block_fp8:
      memory_ratio: 0.9852
      compute_ratio: 0.553
      floor_ratio: 2.441
      routing_ratio: 0.2547
    fp4:
      memory_ratio: 0.9734
      compute_ratio: 1.243
      floor_ratio: 1.102
      routing_ratio: 0.6904
    weight_only_fp4:
      memory_ratio: 1.53
      compute_ratio: 6.798
      floor_ratio: 0.4025
      routing_ratio: 4.134
  attention:
    floor_s: 7.462e-06
    memory_ratio: 1.068
    compute_ratio: 1.174
    fp8_memory_ratio: 0.9776
    fp8_compute_ratio: 1.007
    softmax_columns: 102
    tile_tokens: 644.6
    s_per_kv_head: 3.275e-09
    s_per_context_token: 8.537e-11
  latent_attention:
    floor_s: 1.117e-05
    memory_ratio: 0.8062
    s_per_context_token: 1.06e-10
    s_per_head: 5.035e-10
    serial_share: 0.1709
    compute_ratio: 0.9492
    fp8_memory_ratio: 1.059
    fp8_compute_ratio: 1.625
    prefill_ratio: 1.087
    fp8_prefill_ratio: 1.106
  all_reduce:
    ring_latency_s: 1.015e-05
    pair_latency_ratio: 0.9413
    pair_bandwidth_ratio: 0.7395
  exchange:
    gather:
      latency_s: 1.72e-05
      derate: 0.5896
      s_per_rank: 2.611e-06
    low_latency:
      latency_s: 3.938e-05
      derate: 0.5984
    high_throughput:
      latency_s: 8.607e-05
      derate: 0.3311
