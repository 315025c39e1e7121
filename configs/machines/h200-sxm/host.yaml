schema_version: 1
name: h200-sxm
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: assumed
  notes: The host times of h100-sxm.
  overrides: [host, fitted_law]
host:
  front_end_s_per_request: 0.002595
  front_end_s_per_token: 1.919e-06
  step_s: 0.001006
  step_s_per_request: 1.015e-05
fitted_law:
  bare: true
  host:
    gap_s: 0.0004145
    gap_s_per_request: 1.832e-05
    eager_s_per_kernel: 3.159e-05
