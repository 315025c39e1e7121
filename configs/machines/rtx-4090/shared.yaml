# Written by scripts/refit.
schema_version: 1
name: rtx-4090
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: assumed
  notes: No table of this GPU bears on these. As times, and as shares of its own peaks, they are the mean of the fits of its architecture or else of the Hopper and Blackwell GPUs. What no table measures is a round figure.
  overrides: [interconnect, fitted_law]
interconnect:
  intra_node:
    link_latency_s: 8.799e-06
    derate: 0.05942
fitted_law:
  bare: true
  product:
    quantized_memory_ratio: 0.8876
    fp8_compute_ratio: 0.838
    fp4_compute_ratio: 0.633
    block_compute_ratio: 0.7042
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
    balanced_variance_ratio: 0.1479
    block_fp8:
      memory_ratio: 1.006
      compute_ratio: 1.282
      floor_ratio: 0.6548
      routing_ratio: 0.9281
    fp4:
      memory_ratio: 0.9599
      compute_ratio: 1.229
      floor_ratio: 0.9501
      routing_ratio: 0.6179
    weight_only_fp4:
      memory_ratio: 0.9482
      compute_ratio: 1.127
      floor_ratio: 0.8453
      routing_ratio: 0.729
    dispatched_block_fp8:
      memory_ratio: 0.8387
      compute_ratio: 1.652
      floor_ratio: 0.5726
      serial_ratio: 0.4945
    dispatched_fp4:
      memory_ratio: 1.029
      compute_ratio: 0.6345
      floor_ratio: 3.406
      serial_ratio: 1.147
  attention:
    fp8_memory_ratio: 1.071
    fp8_compute_ratio: 0.8818
  latent_attention:
    floor_s: 4e-05
    memory_ratio: 0.9633
    s_per_context_token: 1e-09
  all_reduce:
    ring_latency_s: 9.681e-06
    pair_latency_ratio: 0.6215
    pair_bandwidth_ratio: 9.874
  kv_transfer:
    s_per_layer: 1.502e-05
    derate: 0.7953
