model: llama-3.1-8b
machine: [h100-sxm, ../calibration.yaml]
seed: 7
traffic: {requests: 24, rate: 6, burstiness: 0.5, input_tokens: {min: 200, max: 600}, output_tokens: 20, prefix_tokens: 64}
router: {policy: least-outstanding, signal_delay: 3ms}
engines:
  main:
    replicas: 2
    max_num_seqs: 48
    num_gpu_blocks_override: 900
    autoscale: {max_replicas: 3, target_outstanding: 9, startup_delay: 20s}
  priced: {price_list: ../prices.yaml, joins_at: 1s}
failures: [{replica: main-1, at: 1s, returns_at: 2s}]
slo: {ttft: 700ms, tpot: 40ms, attainment: 0.8}
metrics: {interval: 2s}
