schema_version: 1
provenance: {authored_by: a test}
measured_for: {machine: h100-sxm, model: llama-3.1-8b, tensor_parallel_size: 1, dtype: bfloat16}
from_law: [elementwise, sampling, attention.projection, lm_head]
tables:
  mlp: {species: interpolated, rows: "tokens,time_us\n1,30.5\n16,40\n"}
  attention.prefill: {rows: "prefill_tokens,prefill_cached_tokens,time_us\n1,0,3\n16,0,4\n"}
  attention.decode:
    rows: |
      decode_requests,decode_context_tokens,time_us
      1,10,3
      1,90,4
      4,40,5
      4,360,6
