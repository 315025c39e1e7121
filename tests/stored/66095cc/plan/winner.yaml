version: 1
seed: 0
router:
  policy: round-robin
  signal_delay: 1ms
engines:
  main:
    replicas: 1
    engine: vllm
    engine_version: "0.19"
    tensor_parallel_size: 2
    pipeline_parallel_size: 1
    data_parallel_size: 1
    enable_expert_parallel: false
    role: ~
    speculative: ~
    dtype: bfloat16
    quantization: ~
    kv_cache_dtype: auto
    max_num_seqs: 24
    max_num_batched_tokens: 8192
    max_model_len: 131072
    block_size: 16
    gpu_memory_utilization: 0.9
    enable_prefix_caching: true
    enable_chunked_prefill: true
    async_scheduling: true
    num_gpu_blocks_override: ~
    kv_offloading_size: ~
slo:
  ttft: 60ms
  attainment: 0.9
model: llama-3.1-8b
machine: h100-sxm
traffic:
  requests: 11000
  rate: 70.8
  burstiness: 1
  input_tokens: 600
  output_tokens: 4
