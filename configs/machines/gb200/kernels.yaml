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
  kernel_launch_s: 2.252e-06
  memory:
    derate: 0.9603
  compute:
    derate: 0.7537
interconnect:
  intra_node:
    link_latency_s: 5.255e-06
    derate: 0.7389
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 3.155e-06
    serial_share: 0.1707
    quantized_memory_ratio: 0.9126
    fp8_compute_ratio: 0.9417
    fp4_compute_ratio: 0.6831
    block_compute_ratio: 0.8559
  elementwise:
    cast_memory_ratio: 0.8741
  experts:
    floor_s: 7.04e-06
    serial_share: 0.6753
    padding_columns: 50.49
    routing_skew: 0.5115
    weight_only_routing_ratio: 0.1756
    memory_ratio: 0.978
    compute_ratio: 0.6226
    quantized_memory_ratio: 0.9405
    quantized_compute_ratio: 1.09
    weight_only_memory_ratio: 0.5737
    weight_only_compute_ratio: 0.2601
    weight_only_floor_ratio: 5.311
    weight_only_serial_ratio: 1.414
    quantized_floor_ratio: 1.078
    quantized_routing_ratio: 0.6708
    floor_ratio: 0.3592
    routing_ratio: 4.019
    ramp_experts: 0.405
    load_variance_ratio: 9.677
    balanced_variance_ratio: 0.1466
    block_fp8:
      memory_ratio: 0.9726
      compute_ratio: 0.5576
      floor_ratio: 2.474
      routing_ratio: 0.2553
    fp4:
      memory_ratio: 0.981
      compute_ratio: 1.371
      floor_ratio: 1.084
      routing_ratio: 0.6673
    weight_only_fp4:
      memory_ratio: 1.517
      compute_ratio: 7.691
      floor_ratio: 0.3984
      routing_ratio: 3.527
    dispatched_block_fp8:
      memory_ratio: 0.9624
      compute_ratio: 2.377
      floor_ratio: 0.48
      serial_ratio: 0.723
    dispatched_fp4:
      memory_ratio: 1.01
      compute_ratio: 0.6842
      floor_ratio: 4.913
      serial_ratio: 1.269
  attention:
    floor_s: 8.733e-06
    memory_ratio: 1.059
    compute_ratio: 1.188
    fp8_memory_ratio: 0.9358
    fp8_compute_ratio: 0.9996
    softmax_columns: 198.3
    tile_tokens: 596.5
    s_per_kv_head: 3.7e-09
    s_per_context_token: 8.341e-11
  latent_attention:
    floor_s: 1.216e-05
    memory_ratio: 0.7646
    s_per_context_token: 1.095e-10
    s_per_head: 4.977e-10
    serial_share: 0.1911
    compute_ratio: 0.9113
    fp8_memory_ratio: 1.055
    fp8_compute_ratio: 1.645
    prefill_ratio: 1.089
    fp8_prefill_ratio: 1.01
  all_reduce:
    ring_latency_s: 1.035e-05
    pair_latency_ratio: 1.084
    pair_bandwidth_ratio: 0.6651
  exchange:
    gather:
      latency_s: 1.867e-05
      derate: 0.6429
      s_per_rank: 2.515e-06
    low_latency:
      latency_s: 2.99e-05
      derate: 0.5639
    high_throughput:
      latency_s: 7.475e-05
      derate: 0.2591
    one_sided:
      latency_s: 3.539e-05
      derate: 0.7018
    two_sided:
      latency_s: 3.923e-05
      derate: 0.5816
