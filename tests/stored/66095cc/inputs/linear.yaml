model: qwen3.5-35b-a3b
machine: h200-sxm
traffic: {trace: trace.csv, speedup: 2}
engines:
  main: {tensor_parallel_size: 2, speculative: {num_speculative_tokens: 1, acceptance_length: 1.5}}
