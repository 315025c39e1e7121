# Chat shares a replica with batch jobs that would fill it alone. Chat goes first, and the jobs get
# what is left. Compare chat's time to first token with --scheduling-policy fcfs.
model: llama-3.1-8b
machine: h100-sxm

traffic:
  duration: 2min
  classes:
    chat:
      rate: 3
      priority: 0
      input_tokens: {mean: 800, cv: 1}
      output_tokens: {min: 50, max: 300}
      slo: {ttft: 2s}
    jobs:
      concurrency: 200
      priority: 1
      input_tokens: 2000
      output_tokens: {min: 100, max: 500}

engines:
  main: {scheduling_policy: priority, max_num_seqs: 64}
