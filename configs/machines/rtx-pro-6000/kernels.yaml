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
  kernel_launch_s: 2.236e-06
  memory:
    derate: 1
  compute:
    derate: 0.8601
fitted_law:
  bare: true
  range:
    max_step_tokens: 2048
    max_requests: 256
    max_context_tokens: 16384
  product:
    floor_s: 3.304e-06
    serial_share: 0.4748
  elementwise:
    floor_s: 1.866e-07
    memory_ratio: 2.759
  attention:
    floor_s: 1.072e-05
    memory_ratio: 1.067
    compute_ratio: 0.9528
    softmax_columns: 124.5
    tile_tokens: 154.1
    s_per_kv_head: 3.133e-08
    s_per_context_token: 1.459e-10
