# An A/B test: does sending each request to the least loaded replica beat taking turns?
#   orrery sweep topologies/sweep.yaml
model: llama-3.1-8b
machine: h100-sxm

traffic:
  requests: 1000
  rate: 28
  input_tokens: {mean: 2000, cv: 1.5}
  output_tokens: {mean: 300, cv: 1.0}

engines:
  main: {replicas: 4}

slo: {ttft: 300ms, tpot: 20ms}

search:
  router.policy: [round-robin, least-outstanding, random]
