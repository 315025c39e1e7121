schema_version: 1
name: l40s
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: assumed
  notes: The host times of h100-sxm and b200.
  overrides: [host, fitted_law]
host:
  front_end_s_per_request: 0.002321
  front_end_s_per_token: 1.583e-06
  step_s: 0.001012
  step_s_per_request: 1.024e-05
fitted_law:
  bare: true
  host:
    gap_s: 0.0002907
    gap_s_per_request: 7.685e-06
    eager_s_per_kernel: 3.196e-05
