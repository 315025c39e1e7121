# Every step takes 10 ms, and nothing else takes time. A case adds the model, the trace and its keys.
# The price list does not hold for drafts or data parallelism. Such steps are about as long, by step_s.
machine:
  - h100-sxm
  - schema_version: 1
    name: h100-sxm
    provenance: {authored_by: Orrery, date: "2026-12-29", method: assumed, overrides: [host, interconnect, fitted_law]}
    host: {step_s: 0.005, front_end_s_per_request: 0, front_end_s_per_token: 0}
    fitted_law: {host: {request_delay_s: 0}}
    interconnect: {router_relay_s: 1e-9}
traffic: {hash_block_size: 16}
engines:
  main:
    price_list:
      schema_version: 1
      provenance: {authored_by: Orrery}
      measured_for: {machine: h100-sxm, model: tiny, tensor_parallel_size: 1, dtype: bfloat16}
      tables:
        step.prefill:
          rows: |
            prefill_tokens,prefill_cached_tokens,time_us
            1,0,10000
            1,9999,10000
            9999,0,10000
            9999,9999,10000
        step.decode:
          rows: |
            decode_requests,decode_context_tokens,time_us
            1,1,10000
            1,9999,10000
            99,99,10000
            99,989901,10000
        step.mixed:
          rows: |
            prefill_tokens,prefill_cached_tokens,decode_requests,decode_context_tokens,time_us
            1,0,1,1,10000
            1,0,1,9999,10000
            1,0,99,99,10000
            1,0,99,989901,10000
            1,9999,1,1,10000
            1,9999,1,9999,10000
            1,9999,99,99,10000
            1,9999,99,989901,10000
            9999,0,1,1,10000
            9999,0,1,9999,10000
            9999,0,99,99,10000
            9999,0,99,989901,10000
            9999,9999,1,1,10000
            9999,9999,1,9999,10000
            9999,9999,99,99,10000
            9999,9999,99,989901,10000
