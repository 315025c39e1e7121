# Each data-parallel rank has a cache of its own, so the router sends each turn to the rank that has
# its history. Compare the cache hits with --no-dp-aware, where the engine deals requests by load.
model: qwen3-30b-a3b
machine: h100-sxm

traffic:
  duration: 2min
  rate: 3
  turns: {min: 2, max: 8}
  think_time: 10s
  input_tokens: {mean: 1500, cv: 1}
  output_tokens: {min: 50, max: 300}

router:
  policy: prefix-aware
  dp_aware: true

engines:
  main: {data_parallel_size: 8, enable_expert_parallel: true}
