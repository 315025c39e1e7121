# Written by scripts/refit.
schema_version: 1
name: rtx-pro-6000
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: assumed
  notes: No table of this GPU bears on these. As times, and as shares of its own peaks, they are the mean of the fits of its architecture or else of the Hopper and Blackwell GPUs. What no table measures is a round figure. Two GPUs use their PCIe link as well as two L40S do, and eight half as well.
  overrides: [interconnect, fitted_law]
interconnect:
  intra_node:
    link_latency_s: 8.799e-06
    derate: 0.2933
fitted_law:
  bare: true
  product:
    quantized_memory_ratio: 0.9347
    fp8_compute_ratio: 0.8588
    fp4_compute_ratio: 0.633
    block_compute_ratio: 0.935
  elementwise:
    cast_memory_ratio: 0.2199
    block_cast_memory_ratio: 2.806
  experts:
    floor_s: 4.203e-06
    serial_share: 0.7237
    padding_columns: 40.55
    routing_skew: 0.5452
    weight_only_routing_ratio: 0.2586
    memory_ratio: 0.9062
    compute_ratio: 0.6188
    quantized_memory_ratio: 0.9609
    quantized_compute_ratio: 1.007
    weight_only_memory_ratio: 0.6167
    weight_only_compute_ratio: 0.3343
    weight_only_floor_ratio: 2.094
    routing_ratio: 1.795
    load_variance_ratio: 3.289
    balanced_variance_ratio: 0.1479
    block_fp8:
      memory_ratio: 0.9717
      compute_ratio: 0.6472
      floor_ratio: 1.359
      routing_ratio: 0.4551
    fp4:
      memory_ratio: 0.9599
      compute_ratio: 1.229
      floor_ratio: 0.9501
      routing_ratio: 0.6179
    weight_only_fp4:
      memory_ratio: 1.3
      compute_ratio: 5.387
      floor_ratio: 0.7289
      routing_ratio: 2.166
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
    fp8_memory_ratio: 0.8536
    fp8_compute_ratio: 1.019
  latent_attention:
    floor_s: 4e-05
    memory_ratio: 0.8149
    s_per_context_token: 1e-09
  all_reduce:
    ring_latency_s: 9.681e-06
    pair_latency_ratio: 0.6215
    pair_bandwidth_ratio: 2
  kv_transfer:
    s_per_layer: 1.502e-05
    derate: 0.7953
