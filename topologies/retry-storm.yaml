# One of two replicas is lost for 20 seconds. Requests wait, time out and are sent again, so the
# fleet works on answers that nobody will read, and stays down after the replica is back.
# Admission control keeps the queue short enough for it to recover:
#   --max-outstanding 100
model: llama-3.1-8b
machine: h100-sxm

traffic:
  duration: 2min
  rate: 25
  input_tokens: {min: 1000, max: 2000}
  output_tokens: {min: 100, max: 300}
  timeout: 6s
  retries: 3
  retry_backoff: 500ms

router:
  policy: least-outstanding

engines:
  main: {replicas: 2, enable_prefix_caching: false}

failures:
  - {replica: main-1, at: 30s, returns_at: 50s}

slo: {e2el: 6s}
