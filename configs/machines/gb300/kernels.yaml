# Written by scripts/refit.
schema_version: 1
name: gb300
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0).
  overrides: [device, interconnect, fitted_law]
device:
  kernel_launch_s: 2.285e-06
  memory:
    derate: 1
  compute:
    derate: 0.8333
interconnect:
  intra_node:
    link_latency_s: 7.235e-06
    derate: 0.7946
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 1.345e-06
    serial_share: 0.196
    quantized_memory_ratio: 0.9575
    fp8_compute_ratio: 0.8162
    fp4_compute_ratio: 0.532
    block_compute_ratio: 0.9497
    s_per_input: 3.66e-10
  elementwise:
    cast_memory_ratio: 0.2064
    block_cast_memory_ratio: 4.018
  experts:
    floor_s: 1.631e-06
    serial_share: 0.6514
    padding_columns: 39.54
    routing_skew: 0.5627
    weight_only_routing_ratio: 0.1688
    memory_ratio: 0.8743
    compute_ratio: 0.5502
    quantized_memory_ratio: 0.9631
    quantized_compute_ratio: 1.169
    weight_only_memory_ratio: 0.5421
    weight_only_compute_ratio: 0.2887
    weight_only_floor_ratio: 2.632
    routing_ratio: 2.577
    load_variance_ratio: 3.748
    block_fp8:
      memory_ratio: 0.9595
      compute_ratio: 0.5283
      floor_ratio: 1.646
      routing_ratio: 0.2479
    fp4:
      memory_ratio: 0.9507
      compute_ratio: 1.252
      floor_ratio: 0.94
      routing_ratio: 0.6375
    weight_only_fp4:
      memory_ratio: 1.613
      compute_ratio: 7.489
      floor_ratio: 0.5002
      routing_ratio: 3.886
  attention:
    floor_s: 8.319e-06
    memory_ratio: 0.9723
    compute_ratio: 1.042
    fp8_memory_ratio: 0.9657
    fp8_compute_ratio: 1.077
    softmax_columns: 213.4
    s_per_kv_head: 3.291e-09
    s_per_context_token: 8.265e-11
  latent_attention:
    memory_ratio: 0.862
  all_reduce:
    ring_latency_s: 1.348e-05
    pair_latency_ratio: 1.045
    pair_bandwidth_ratio: 0.6511
  exchange:
    gather:
      latency_s: 1.741e-05
      derate: 0.663
      s_per_rank: 2.659e-06
    low_latency:
      latency_s: 2.963e-05
      derate: 0.7038
    high_throughput:
      latency_s: 7.667e-05
      derate: 0.3318
