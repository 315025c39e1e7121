# Written by scripts/refit.
schema_version: 1
name: l40s
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: assumed
  notes: No table of this GPU bears on these. As times, and as shares of its own peaks, they are the mean of the fits of its architecture or else of the Hopper and Blackwell GPUs. What no table measures is a round figure.
  overrides: [fitted_law]
fitted_law:
  bare: true
  product:
    fp4_compute_ratio: 0.5936
  elementwise:
    floor_s: 4e-07
    memory_ratio: 0.85
  experts:
    balanced_variance_ratio: 0.1466
    fp4:
      memory_ratio: 0.9751
      compute_ratio: 1.277
      floor_ratio: 1.127
      routing_ratio: 0.707
    dispatched_block_fp8:
      memory_ratio: 0.9737
      compute_ratio: 2.001
      floor_ratio: 0.4751
      serial_ratio: 0.5791
    dispatched_fp4:
      memory_ratio: 1.01
      compute_ratio: 0.6842
      floor_ratio: 4.913
      serial_ratio: 1.269
  latent_attention:
    fp8_memory_ratio: 0.8569
    fp8_compute_ratio: 1.467
    fp8_prefill_ratio: 1.041
  sparse_attention:
    memory_ratio: 0.8413
    fp8_gain: 1.823
    prefill_memory_ratio: 0.7268
    compute_ratio: 0.7526
    indexer_floor_s: 6e-06
    indexer_memory_ratio: 0.9475
    indexer_compute_ratio: 1.266
    indexer_s_per_score: 3.254e-12
  kv_transfer:
    s_per_layer: 1.502e-05
    derate: 0.7953
