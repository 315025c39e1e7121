schema_version: 1
name: b300
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: assumed
  notes: The host times of b200.
  overrides: [host, fitted_law]
host:
  front_end_s_per_request: 0.002052
  front_end_s_per_token: 1.942e-06
  step_s: 0.001002
  step_s_per_request: 1.019e-05
fitted_law:
  bare: true
  host:
    gap_s: 0.0002687
    gap_s_per_request: 3.89e-06
    eager_s_per_kernel: 3.238e-05
