# The cheapest fleet for two classes of traffic, one of which rises and falls:
#   orrery plan topologies/cheapest-fleet.yaml --price-per-gpu-hour 2.5 --out plan
model: llama-3.1-8b
machine: h100-sxm

traffic:
  duration: 2h
  classes:
    chat:
      rate: {0h: 2, 1h: 40, 2h: 2}
      input_tokens: {mean: 2000, cv: 0.5}
      output_tokens: {mean: 200, cv: 0.5}
      slo: {ttft: 300ms, tpot: 20ms, attainment: 0.99}
    reports:
      rate: 1
      input_tokens: 8000
      output_tokens: 500
      priority: 1
      slo: {e2el: 1min}

engines:
  main: {scheduling_policy: priority}
