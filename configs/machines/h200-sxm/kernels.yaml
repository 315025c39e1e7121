# Written by scripts/refit.
schema_version: 1
name: h200-sxm
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0).
  overrides: [device, interconnect, fitted_law]
device:
  kernel_launch_s: 2.223e-06
  memory:
    derate: 0.9586
  compute:
    derate: 0.8609
interconnect:
  intra_node:
    link_latency_s: 5.088e-06
    derate: 0.8595
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 1.267e-06
    serial_share: 0.3403
    quantized_memory_ratio: 0.8736
    fp8_compute_ratio: 0.9491
    block_compute_ratio: 0.8756
    s_per_input: 3.035e-10
  elementwise:
    cast_memory_ratio: 0.2214
    block_cast_memory_ratio: 1.304
  experts:
    floor_s: 1.792e-05
    serial_share: 0.9158
    padding_columns: 48.55
    routing_skew: 0.5163
    weight_only_routing_ratio: 0.4792
    memory_ratio: 0.9491
    compute_ratio: 0.7314
    quantized_memory_ratio: 0.9379
    quantized_compute_ratio: 0.693
    weight_only_memory_ratio: 0.7396
    weight_only_compute_ratio: 0.4683
    weight_only_floor_ratio: 1.338
    routing_ratio: 0.8477
    load_variance_ratio: 2.27
    block_fp8:
      memory_ratio: 0.981
      compute_ratio: 1.051
      floor_ratio: 0.8929
      routing_ratio: 1.501
    weight_only_fp4:
      memory_ratio: 0.7794
      compute_ratio: 2.621
      floor_ratio: 1.405
      routing_ratio: 0.8351
    dispatched_block_fp8:
      memory_ratio: 0.9015
      compute_ratio: 1.211
      floor_ratio: 0.5951
      serial_ratio: 0.5038
  attention:
    floor_s: 1.146e-05
    memory_ratio: 0.9891
    compute_ratio: 0.8048
    fp8_memory_ratio: 0.6327
    fp8_compute_ratio: 0.9452
    softmax_columns: 69.14
    s_per_kv_head: 1.991e-08
    s_per_context_token: 9.13e-11
  latent_attention:
    memory_ratio: 0.6609
  all_reduce:
    ring_latency_s: 3.79e-06
    pair_latency_ratio: 0.8726
    pair_bandwidth_ratio: 0.6808
  exchange:
    gather:
      latency_s: 1.059e-05
      derate: 0.6624
      s_per_rank: 2.164e-06
    low_latency:
      latency_s: 2.117e-05
      derate: 0.5095
      far_latency_s: 1.384e-05
      far_derate: 0.9211
    high_throughput:
      latency_s: 6.676e-05
      derate: 0.6482
      far_latency_s: 7.461e-05
      far_derate: 0.7709
