# Twenty-four tenants, each with an adapter of its own, share four replicas of eight slots.
# Compare the loads of adapters and the time to first token with --policy least-outstanding.
model: llama-3.1-8b
machine: h100-sxm

traffic:
  duration: 2min
  classes:
    tenants:
      rate: 30
      adapters: 24
      input_tokens: {mean: 600, cv: 1}
      output_tokens: {min: 50, max: 300}

router:
  policy: lora-aware

engines:
  main: {replicas: 4, enable_lora: true, max_loras: 8, max_lora_rank: 32}
