# Written by scripts/refit.
schema_version: 1
name: b200
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: assumed
  notes: No table of this GPU bears on these. As times, and as shares of its own peaks, they are the mean of the fits of its architecture or else of the Hopper and Blackwell GPUs. What no table measures is a round figure.
  overrides: [fitted_law]
fitted_law:
  bare: true
  elementwise:
    floor_s: 4e-07
    memory_ratio: 0.85
  experts:
    balanced_variance_ratio: 0.1479
    dispatched_fp4:
      memory_ratio: 1.029
      compute_ratio: 0.6345
      floor_ratio: 3.406
      serial_ratio: 1.147
  latent_attention:
    floor_s: 4e-05
    s_per_context_token: 1e-09
  exchange:
    low_latency:
      far_latency_s: 1.384e-05
      far_derate: 0.9211
    high_throughput:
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
