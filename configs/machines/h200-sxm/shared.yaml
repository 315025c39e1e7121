# Written by scripts/refit.
schema_version: 1
name: h200-sxm
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: assumed
  notes: No table of this GPU bears on these. As times, and as shares of its own peaks, they are the mean of the fits of its architecture or else of the Hopper and Blackwell GPUs. What no table measures is a round figure.
  overrides: [fitted_law]
fitted_law:
  bare: true
  product:
    fp4_compute_ratio: 0.633
  elementwise:
    floor_s: 4e-07
    memory_ratio: 0.85
  experts:
    balanced_variance_ratio: 0.1479
    fp4:
      memory_ratio: 0.9599
      compute_ratio: 1.229
      floor_ratio: 0.9501
      routing_ratio: 0.6179
    dispatched_fp4:
      memory_ratio: 1.029
      compute_ratio: 0.6345
      floor_ratio: 3.406
      serial_ratio: 1.147
  latent_attention:
    floor_s: 4e-05
    s_per_context_token: 1e-09
  exchange:
    one_sided:
      latency_s: 3.635e-05
      derate: 0.7439
    two_sided:
      latency_s: 3.872e-05
      derate: 0.6116
  kv_transfer:
    s_per_layer: 1.502e-05
    derate: 0.7953
