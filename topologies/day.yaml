# A day in half an hour: three classes share a pool that grows and shrinks. Chat goes first, and
# batch jobs take what is left. See what chat loses without that:
#   --scheduling-policy fcfs
model: llama-3.1-8b
machine: h100-sxm

traffic:
  duration: 30min
  warmup: 1min
  classes:
    chat:
      rate: {0min: 0.3, 15min: 3, 30min: 0.3}
      turns: {min: 1, max: 5}
      think_time: {mean: 20s, cv: 1}
      input_tokens: {mean: 300, cv: 1}
      output_tokens: {mean: 250, cv: 0.5}
      timeout: 1min
      retries: 2
      slo: {ttft: 500ms, tpot: 40ms}
    code:
      rate: {0min: 0, 8min: 2, 20min: 2, 22min: 0.2}
      prefix_tokens: 2000
      prefixes: 20
      input_tokens: {mean: 1000, cv: 1}
      output_tokens: {min: 10, max: 80}
      slo: {ttft: 300ms}
    batch:
      rate: 1
      burstiness: 0.02
      input_tokens: {min: 4000, max: 8000}
      output_tokens: 400
      priority: 1
      slo: {e2el: 2min}

router:
  policy: prefix-aware

engines:
  main:
    replicas: 1
    scheduling_policy: priority
    max_num_batched_tokens: 2048
    autoscale: {max_replicas: 6, target_outstanding: 16, startup_delay: 45s, scale_down_delay: 2min}
