# Written by scripts/refit.
schema_version: 1
name: b200
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0).
  overrides: [device, interconnect, fitted_law]
device:
  kernel_launch_s: 2.297e-06
  memory:
    derate: 1
  compute:
    derate: 0.7925
interconnect:
  intra_node:
    link_latency_s: 7.812e-06
    derate: 0.6801
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 1.247e-06
    serial_share: 0.3555
    quantized_memory_ratio: 0.9203
    fp8_compute_ratio: 0.8823
    fp4_compute_ratio: 0.7948
    block_compute_ratio: 0.9057
    s_per_input: 3.757e-10
  elementwise:
    cast_memory_ratio: 0.1812
    block_cast_memory_ratio: 3.726
  experts:
    floor_s: 3.425e-06
    serial_share: 0.7643
    padding_columns: 45.82
    routing_skew: 0.5758
    weight_only_routing_ratio: 0.1609
    memory_ratio: 0.9298
    compute_ratio: 0.6182
    quantized_memory_ratio: 0.952
    quantized_compute_ratio: 1.126
    weight_only_memory_ratio: 0.5087
    weight_only_compute_ratio: 0.2586
    weight_only_floor_ratio: 2.616
    routing_ratio: 2.445
    load_variance_ratio: 3.449
    block_fp8:
      memory_ratio: 0.975
      compute_ratio: 0.5246
      floor_ratio: 1.695
      routing_ratio: 0.2515
    fp4:
      memory_ratio: 0.979
      compute_ratio: 1.14
      floor_ratio: 0.9846
      routing_ratio: 0.6272
    weight_only_fp4:
      memory_ratio: 1.687
      compute_ratio: 7.52
      floor_ratio: 0.5469
      routing_ratio: 4.668
    dispatched_block_fp8:
      memory_ratio: 0.7732
      compute_ratio: 1.844
      floor_ratio: 0.5111
      serial_ratio: 0.4106
  attention:
    floor_s: 7.951e-06
    memory_ratio: 1.06
    compute_ratio: 0.901
    fp8_memory_ratio: 0.9016
    fp8_compute_ratio: 1.045
    softmax_columns: 204.6
    s_per_kv_head: 3.997e-09
    s_per_context_token: 9.194e-11
  latent_attention:
    memory_ratio: 0.8904
  all_reduce:
    ring_latency_s: 7.504e-06
    pair_latency_ratio: 0.9325
    pair_bandwidth_ratio: 0.7422
  exchange:
    gather:
      latency_s: 1.776e-05
      derate: 0.585
      s_per_rank: 2.772e-06
    low_latency:
      latency_s: 3.822e-05
      derate: 0.5967
    high_throughput:
      latency_s: 8.471e-05
      derate: 0.3245
