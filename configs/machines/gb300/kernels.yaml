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
  kernel_launch_s: 2.261e-06
  memory:
    derate: 0.9326
  compute:
    derate: 0.8271
interconnect:
  intra_node:
    link_latency_s: 7.251e-06
    derate: 0.7359
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 2.926e-06
    serial_share: 0.1838
    quantized_memory_ratio: 0.9654
    fp8_compute_ratio: 0.901
    fp4_compute_ratio: 0.4985
    block_compute_ratio: 0.8796
  elementwise:
    cast_memory_ratio: 0.7606
  experts:
    floor_s: 6.761e-06
    serial_share: 0.616
    padding_columns: 51.37
    routing_skew: 0.5395
    weight_only_routing_ratio: 0.1513
    memory_ratio: 0.9671
    compute_ratio: 0.5651
    quantized_memory_ratio: 0.9526
    quantized_compute_ratio: 1.145
    weight_only_memory_ratio: 0.5769
    weight_only_compute_ratio: 0.2771
    weight_only_floor_ratio: 5.431
    weight_only_serial_ratio: 1.99
    quantized_floor_ratio: 1.064
    quantized_routing_ratio: 0.6829
    floor_ratio: 0.3654
    routing_ratio: 4.03
    ramp_experts: 0.394
    load_variance_ratio: 6.777
    block_fp8:
      memory_ratio: 0.9643
      compute_ratio: 0.5298
      floor_ratio: 2.451
      routing_ratio: 0.26
    fp4:
      memory_ratio: 0.966
      compute_ratio: 1.274
      floor_ratio: 1.081
      routing_ratio: 0.6961
    weight_only_fp4:
      memory_ratio: 1.536
      compute_ratio: 7.823
      floor_ratio: 0.3606
      routing_ratio: 4.491
  attention:
    floor_s: 8.347e-06
    memory_ratio: 1.038
    compute_ratio: 1.123
    fp8_memory_ratio: 0.9683
    fp8_compute_ratio: 1.003
    softmax_columns: 104.7
    tile_tokens: 676.9
    s_per_kv_head: 3.494e-09
    s_per_context_token: 8.136e-11
  latent_attention:
    floor_s: 1.205e-05
    memory_ratio: 0.7686
    s_per_context_token: 1.044e-10
    s_per_head: 5.068e-10
    serial_share: 0.1514
    compute_ratio: 0.9103
    fp8_memory_ratio: 1.074
    fp8_compute_ratio: 1.52
    prefill_ratio: 1.096
    fp8_prefill_ratio: 1.084
  all_reduce:
    ring_latency_s: 1.107e-05
    pair_latency_ratio: 1.042
    pair_bandwidth_ratio: 0.7091
  exchange:
    gather:
      latency_s: 1.719e-05
      derate: 0.618
      s_per_rank: 2.801e-06
    low_latency:
      latency_s: 2.962e-05
      derate: 0.5687
    high_throughput:
      latency_s: 7.669e-05
      derate: 0.2682
