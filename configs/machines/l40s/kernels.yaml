# Written by scripts/refit.
schema_version: 1
name: l40s
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0).
  overrides: [device, interconnect, fitted_law]
device:
  kernel_launch_s: 2.22e-06
  memory:
    derate: 0.8067
  compute:
    derate: 0.652
interconnect:
  intra_node:
    link_latency_s: 7.803e-06
    derate: 0.05991
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 1.224e-06
    serial_share: 0.1456
    quantized_memory_ratio: 0.8804
    fp8_compute_ratio: 0.8371
    block_compute_ratio: 0.7261
  elementwise:
    cast_memory_ratio: 0.9946
  experts:
    floor_s: 5.888e-06
    serial_share: 0.3439
    padding_columns: 11.06
    routing_skew: 0.3812
    weight_only_routing_ratio: 1.215
    memory_ratio: 1.064
    compute_ratio: 1.093
    quantized_memory_ratio: 1.012
    quantized_compute_ratio: 1.281
    weight_only_memory_ratio: 1.063
    weight_only_compute_ratio: 1.021
    weight_only_floor_ratio: 2.203
    weight_only_serial_ratio: 1.048
    quantized_floor_ratio: 0.8689
    quantized_routing_ratio: 0.8724
    floor_ratio: 0.1192
    routing_ratio: 0.9964
    ramp_experts: 0.2573
    load_variance_ratio: 51.57
    block_fp8:
      memory_ratio: 1.003
      compute_ratio: 1.131
      floor_ratio: 1.776
      routing_ratio: 0.9678
    weight_only_fp4:
      memory_ratio: 0.9516
      compute_ratio: 1.277
      floor_ratio: 1.117
      routing_ratio: 0.5966
  attention:
    floor_s: 7.396e-06
    memory_ratio: 1.025
    compute_ratio: 1.003
    fp8_memory_ratio: 1.077
    fp8_compute_ratio: 1.008
    softmax_columns: 50.53
    tile_tokens: 32.87
    s_per_kv_head: 5.909e-09
    s_per_context_token: 3.876e-11
  latent_attention:
    floor_s: 1.159e-05
    memory_ratio: 1.144
    s_per_context_token: 1.062e-10
    s_per_head: 4.586e-10
    serial_share: 0.2854
    compute_ratio: 0.1512
    prefill_ratio: 0.7045
  all_reduce:
    ring_latency_s: 1.014e-05
    pair_latency_ratio: 0.7037
    pair_bandwidth_ratio: 9.721
  exchange:
    gather:
      latency_s: 1.098e-05
      derate: 0.04749
      s_per_rank: 2.752e-06
