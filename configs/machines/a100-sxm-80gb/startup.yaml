schema_version: 1
name: a100-sxm-80gb
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: probed
  notes: >-
    The reserve that leaves the 31.83 GiB of KV cache in a start-up log of vLLM 0.10 with
    FlashInfer's sampler, for Qwen2.5-7B on two GPUs at a utilisation of 0.5.
device:
  runtime_constants:
    driver_and_collective_reserve_bytes:
      2: 128849019  # 0.12 GiB
