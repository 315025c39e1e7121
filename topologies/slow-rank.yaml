# One of four data-parallel ranks is throttled for a minute. The ranks take each step together, so
# the whole replica slows down, and the router sends more to the other one.
model: qwen3-30b-a3b
machine: h100-sxm

traffic:
  duration: 3min
  rate: 30
  input_tokens: {mean: 1000, cv: 1}
  output_tokens: {min: 50, max: 400}

router:
  policy: least-outstanding

engines:
  main: {replicas: 2, data_parallel_size: 4, enable_expert_parallel: true}

failures:
  - {replica: main-0, rank: 3, at: 40s, returns_at: 100s, slowdown: 1.5}
