# One router in front of two models. Requests that name no model go to the topology's own.
model: llama-3.1-70b
machine: h100-sxm

traffic:
  duration: 2min
  classes:
    chat:
      rate: 4
      input_tokens: {mean: 1200, cv: 1}
      output_tokens: {min: 50, max: 400}
    titles:
      model: qwen3-8b
      rate: 10
      input_tokens: {mean: 800, cv: 1}
      output_tokens: 20

router:
  policy: least-outstanding

engines:
  big: {replicas: 2, tensor_parallel_size: 4}
  small: {model: qwen3-8b}
