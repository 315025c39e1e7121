# Written by scripts/refit.
schema_version: 1
name: rtx-4090
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on LLMServingSim's kernel tables of Llama-3.1-8B in BF16 (MIT).
  overrides: [device, fitted_law]
device:
  kernel_launch_s: 2.227e-06
  memory:
    derate: 0.9271
  compute:
    derate: 1
fitted_law:
  bare: true
  range:
    max_step_tokens: 2048
    max_requests: 256
    max_context_tokens: 16384
  product:
    floor_s: 6.813e-07
    serial_share: 0.2738
    s_per_input: 1.05e-10
  elementwise:
    floor_s: 1.98e-07
    memory_ratio: 1.461
  attention:
    floor_s: 1.013e-05
    memory_ratio: 0.9503
    compute_ratio: 0.9652
    softmax_columns: 57.69
    s_per_kv_head: 5.519e-09
    s_per_context_token: 4.344e-11
