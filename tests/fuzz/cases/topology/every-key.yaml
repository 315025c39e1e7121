version: 1
model: qwen3-30b-a3b
machine: h100-sxm
seed: 3
traffic: {requests: 9, duration: 1min, rate: 2, burstiness: 0.5, concurrency: 4, prefix_tokens: 32,
  prefixes: 2, turns: {min: 1, max: 3}, think_time: 1s, input_tokens: {mean: 90, cv: 1.5}}
router: {policy: prefix-aware, signal_delay: 2ms}
engines:
  a: &a {replicas: 2, tensor_parallel_size: 2, max_num_seqs: 8, max_num_batched_tokens: 1k,
    max_model_len: 4K, block_size: 16, gpu_memory_utilization: 0.9, kv_offloading_size: 4}
  b: {<<: *a, num_gpu_blocks_override: 900, engine_version: "0.19.0", joins_at: 1s, leaves_at: 2s}
  c: {engine: sglang, quantization: fp8, kv_cache_dtype: fp8, max_model_len: 900}
hosts: [{name: head, cores: [0, 2-3], port: 0}, {name: b, lps: [a-0..a-1], start: manual}]
search: {engines.a.replicas: [1, 2], router: {policy: [random]}}
