# Written by scripts/refit.
schema_version: 1
name: mi355x
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on the figures that MORI (MIT) and UCCL (Apache-2.0) publish.
  overrides: [fitted_law]
fitted_law:
  bare: true
  exchange:
    high_throughput:
      latency_s: 3.132e-05
      derate: 0.7569
      far_latency_s: 7.329e-05
      far_derate: 0.8727
  kv_transfer:
    derate: 0.9315
