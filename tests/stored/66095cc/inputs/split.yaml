model: gpt-oss-20b
machine: h100-sxm
traffic: {requests: 12, concurrency: 3, input_tokens: 400, output_tokens: 31}
engines:
  prefill: {role: prefill, max_model_len: 4096}
  decode:
    role: decode
    max_model_len: 4096
    speculative: {num_speculative_tokens: 2, acceptance_length: 3}
