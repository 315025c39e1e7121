schema_version: 1
name: mi355x
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: fitted
  notes: Host times, fitted on serving runs of this machine.
  overrides: [host, fitted_law]
host:
  front_end_s_per_request: 0.001369
  front_end_s_per_token: 2.225e-06
  step_s: 0.001104
  step_s_per_request: 1.001e-05
fitted_law:
  bare: true
  range:
    max_step_tokens: 196608
    max_requests: 64
    max_context_tokens: 9195
  host:
    gap_s: 0.000145
    gap_s_per_request: 2.845e-06
    eager_s_per_kernel: 2.749e-05
