# Written by scripts/refit.
schema_version: 1
name: rtx-pro-6000
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on LLMServingSim's kernel tables of Llama-3.1-8B in BF16 (MIT).
  overrides: [device, fitted_law]
device:
  kernel_launch_s: 2.255e-06
  memory:
    derate: 1
  compute:
    derate: 0.8702
fitted_law:
  bare: true
  range:
    max_step_tokens: 2048
    max_requests: 256
    max_context_tokens: 16384
  product:
    floor_s: 1.447e-06
    serial_share: 0.5003
    s_per_input: 3.596e-10
  elementwise:
    floor_s: 1.819e-07
    memory_ratio: 2.762
  attention:
    floor_s: 1.063e-05
    memory_ratio: 0.9049
    compute_ratio: 0.9263
    softmax_columns: 149.9
    s_per_kv_head: 7.743e-09
    s_per_context_token: 9.144e-11
