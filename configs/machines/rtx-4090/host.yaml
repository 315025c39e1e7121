schema_version: 1
name: rtx-4090
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: fitted
  notes: Host times, fitted on serving runs of this machine.
  overrides: [host, fitted_law]
host:
  front_end_s_per_request: 0.002324
  front_end_s_per_token: 1.583e-06
  step_s: 0.001012
  step_s_per_request: 1.024e-05
fitted_law:
  bare: true
  host:
    gap_s: 0.0002921
    gap_s_per_request: 7.894e-06
    eager_s_per_kernel: 3.196e-05
