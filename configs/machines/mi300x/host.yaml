schema_version: 1
name: mi300x
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: fitted
  notes: Host times, fitted on serving runs of this machine.
  overrides: [host, fitted_law]
host:
  front_end_s_per_request: 0.001525
  front_end_s_per_token: 2.611e-06
  step_s: 0.001001
  step_s_per_request: 1.007e-05
fitted_law:
  bare: true
  range:
    max_step_tokens: 196608
    max_requests: 64
    max_context_tokens: 9195
  host:
    gap_s: 0.0002263
    gap_s_per_request: 1.651e-05
    eager_s_per_kernel: 6.698e-05
