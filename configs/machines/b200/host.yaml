schema_version: 1
name: b200
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: fitted
  notes: Host times, fitted on serving runs of this machine.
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
