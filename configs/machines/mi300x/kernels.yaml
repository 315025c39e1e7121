# Written by scripts/refit.
schema_version: 1
name: mi300x
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on the figures that MORI (MIT) and UCCL (Apache-2.0) publish.
  overrides: [fitted_law]
fitted_law:
  bare: true
  exchange:
    low_latency:
      latency_s: 3.217e-05
      derate: 0.352
      far_latency_s: 1.584e-05
      far_derate: 0.7209
    high_throughput:
      latency_s: 3.958e-05
      derate: 0.7549
      far_latency_s: 7.203e-05
      far_derate: 0.8163
  kv_transfer:
    derate: 0.9319
