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
  kernel_launch_s: 2.226e-06
  memory:
    derate: 0.8496
  compute:
    derate: 0.6783
interconnect:
  intra_node:
    link_latency_s: 8.799e-06
    derate: 0.05942
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 6.523e-07
    serial_share: 0.2806
    quantized_memory_ratio: 0.8876
    fp8_compute_ratio: 0.838
    block_compute_ratio: 0.7042
    s_per_input: 1.023e-10
  elementwise:
    cast_memory_ratio: 0.9869
    block_cast_memory_ratio: 1.171
  experts:
    floor_s: 2.323e-06
    serial_share: 0.394
    padding_columns: 10.05
    routing_skew: 0.4533
    weight_only_routing_ratio: 1.128
    memory_ratio: 0.9767
    compute_ratio: 1.055
    quantized_memory_ratio: 0.9926
    quantized_compute_ratio: 1.133
    weight_only_memory_ratio: 1.065
    weight_only_compute_ratio: 0.9048
    weight_only_floor_ratio: 0.899
    routing_ratio: 0.9376
    load_variance_ratio: 13.57
    block_fp8:
      memory_ratio: 1.006
      compute_ratio: 1.282
      floor_ratio: 0.6548
      routing_ratio: 0.9281
    weight_only_fp4:
      memory_ratio: 0.9482
      compute_ratio: 1.127
      floor_ratio: 0.8453
      routing_ratio: 0.729
  attention:
    floor_s: 7.546e-06
    memory_ratio: 0.9911
    compute_ratio: 0.9923
    fp8_memory_ratio: 1.071
    fp8_compute_ratio: 0.8818
    softmax_columns: 57.21
    s_per_kv_head: 4.905e-09
    s_per_context_token: 4.374e-11
  latent_attention:
    memory_ratio: 0.9633
  all_reduce:
    ring_latency_s: 9.681e-06
    pair_latency_ratio: 0.6215
    pair_bandwidth_ratio: 9.874
  exchange:
    gather:
      latency_s: 1.094e-05
      derate: 0.04705
      s_per_rank: 2.765e-06
