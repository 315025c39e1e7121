# Written by scripts/refit.
schema_version: 1
name: a100-sxm-80gb
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: assumed
  notes: No table of this GPU bears on these. As times, and as shares of its own peaks, they are the mean of the fits of its architecture or else of the Hopper and Blackwell GPUs. What no table measures is a round figure.
  overrides: [fitted_law]
fitted_law:
  bare: true
  product:
    quantized_memory_ratio: 0.9347
    fp8_compute_ratio: 0.8588
    fp4_compute_ratio: 0.633
    block_compute_ratio: 0.935
  elementwise:
    floor_s: 4e-07
    memory_ratio: 0.85
    cast_memory_ratio: 0.2199
    block_cast_memory_ratio: 2.806
  experts:
    weight_only_routing_ratio: 0.2586
    quantized_memory_ratio: 0.9609
    quantized_compute_ratio: 1.007
    weight_only_memory_ratio: 0.6167
    weight_only_compute_ratio: 0.3343
    weight_only_floor_ratio: 2.094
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
    s_per_context_token: 1e-09
  exchange:
    low_latency:
      latency_s: 2.946e-05
      derate: 0.5967
      far_latency_s: 1.384e-05
      far_derate: 0.9211
    high_throughput:
      latency_s: 7.547e-05
      derate: 0.4097
      far_latency_s: 7.461e-05
      far_derate: 0.7709
    one_sided:
      latency_s: 3.635e-05
      derate: 0.7439
    two_sided:
      latency_s: 3.872e-05
      derate: 0.6116
  kv_transfer:
    s_per_layer: 1.502e-05
    derate: 0.7953
