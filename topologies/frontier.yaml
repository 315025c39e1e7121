# What each machine can do for a model, from the most tokens for a GPU to the fastest for a user:
#   orrery plan topologies/frontier.yaml --frontier --machine h100-sxm,h200-sxm,b200 --max-gpus 8
# Add --acceptance-length 2.2 to try drafts too, --price-per-gpu-hour for costs, or --out for charts.
model: qwen3-32b
machine: h200-sxm

traffic:
  input_tokens: {min: 3000, max: 5000}
  output_tokens: {min: 400, max: 600}
  # These two are for 'orrery run'. The frontier has loads of its own.
  concurrency: 16
  requests: 320
