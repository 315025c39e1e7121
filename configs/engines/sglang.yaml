schema_version: 1
name: sglang
notes: >-
  The defaults are those of SGLang's server. It works out mem-fraction-static from the GPU and the
  chunk size, so gpu_memory_utilization has no default here.
default_release: "0.5"
releases:
  - release: "0.5"
    defaults:
      tensor_parallel_size: 1
      dtype: auto
      kv_cache_dtype: auto
      max_num_seqs: 2048
      max_num_batched_tokens: 2048
      block_size: 1
      enable_prefix_caching: true
      enable_chunked_prefill: true
      async_scheduling: true
    large_gpus:
      - min_capacity_bytes: 37580963840  # 35 GiB
        defaults: {max_num_batched_tokens: 4096}
      - min_capacity_bytes: 64424509440  # 60 GiB
        defaults: {max_num_batched_tokens: 8192}
      - min_capacity_bytes: 171798691840  # 160 GiB
        defaults: {max_num_batched_tokens: 16384}
    reserves:
      sampler_bytes_per_logit: 0
      fixed_activations_bytes: 0
      cuda_graphs_bytes: 0
      cuda_graphs_bytes_per_layer: 0
      activations_in_budget: false
      longest_request_must_fit: false
    kv_rules: {frees_window_blocks: false}
