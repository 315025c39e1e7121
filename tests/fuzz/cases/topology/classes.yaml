model: llama-3.1-8b
machine: h100-sxm
traffic:
  duration: 1h
  warmup: 1min
  retries: 1
  classes:
    a: {rate: {0h: 0, 30min: 2}, turns: 2, think_time: {mean: 9s, cv: 1}, slo: {ttft: 1s}}
    b: {concurrency: 2, priority: -1, timeout: 5s, retry_backoff: 1s, model: m, adapters: 3}
router: {max_outstanding: 9}
