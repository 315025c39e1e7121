# Written by scripts/refit.
schema_version: 1
name: gb200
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
  kv_transfer:
    s_per_layer: 1.502e-05
    derate: 0.7953
