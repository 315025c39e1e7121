schema_version: 1
provenance:
  authored_by: orrery cost import
  notes: From a log of whole steps
  files: [steps.csv]
measured_for:
  machine: h100-sxm
  model: llama-3.1-8b
  model_parameters: 8030261248
  tensor_parallel_size: 1
  dtype: bfloat16
  quantization: ~
  kv_cache_dtype: auto
from_law: []
tables:
  step.prefill:
    species: measured
    rows: |
      prefill_tokens,prefill_cached_tokens,time_us
      128,0,11000.000
      1024,0,31000.000

  step.decode:
    species: measured
    rows: |
      decode_requests,decode_context_tokens,time_us
      1,100,5000.000
      1,4000,6000.000
      8,800,7000.000
      8,32000,9000.000

