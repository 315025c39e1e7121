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
      latency_s: 2.206e-05
      derate: 0.3225
      far_latency_s: 3.461e-05
      far_derate: 0.7499
    high_throughput:
      latency_s: 3.852e-05
      derate: 0.7527
      far_latency_s: 7.318e-05
      far_derate: 0.8215
  kv_transfer:
    derate: 0.9315
