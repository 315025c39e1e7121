# One replica runs the installed vLLM's own scheduler, beside one that runs Orrery's model of it.
# It needs the Python package and vLLM:
#
#     scripts/python --engines -m orrery run examples/real_engine.yaml
#     scripts/python --engines -m orrery conform examples/real_engine.yaml
model: llama-3.1-8b
machine: h100-sxm
traffic:
  requests: 200
  rate: 30
  input_tokens: {mean: 1000, cv: 0.8}
  output_tokens: {mean: 100, cv: 0.8}
engines:
  real: {scheduler: real}
  modelled: {}
