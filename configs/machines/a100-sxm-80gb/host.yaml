schema_version: 1
name: a100-sxm-80gb
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: fitted
  notes: Host times, fitted on serving runs of this machine.
  overrides: [host, fitted_law]
host:
  front_end_s_per_request: 0.002322
  front_end_s_per_token: 1.584e-06
  step_s: 0.001018
  step_s_per_request: 1.04e-05
fitted_law:
  bare: true
  host:
    gap_s: 0.0002954
    gap_s_per_request: 8.287e-06
    eager_s_per_kernel: 3.196e-05
