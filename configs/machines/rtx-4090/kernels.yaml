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
  kernel_launch_s: 2.221e-06
  memory:
    derate: 0.9192
  compute:
    derate: 0.9963
fitted_law:
  bare: true
  range:
    max_step_tokens: 2048
    max_requests: 256
    max_context_tokens: 16384
  product:
    floor_s: 1.33e-06
    serial_share: 0.24
  elementwise:
    floor_s: 1.981e-07
    memory_ratio: 1.472
  attention:
    floor_s: 1.007e-05
    memory_ratio: 0.9663
    compute_ratio: 0.9729
    softmax_columns: 51.46
    tile_tokens: 37.76
    s_per_kv_head: 1.431e-08
    s_per_context_token: 3.791e-11
