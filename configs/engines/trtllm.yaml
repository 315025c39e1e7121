schema_version: 1
name: trtllm
notes: >-
  The defaults are those of `trtllm-serve` with the PyTorch backend.
policy: mixed
default_release: "1.2"
releases:
  - release: "1.0"
    defaults:
      tensor_parallel_size: 1
      dtype: auto
      kv_cache_dtype: auto
      max_num_seqs: 2048
      max_num_batched_tokens: 8192
      block_size: 32
      gpu_memory_utilization: 1
      kv_cache_free_gpu_memory_fraction: 0.9
      capacity_scheduler_policy: guaranteed_no_evict
      enable_prefix_caching: true
      enable_chunked_prefill: false
      async_scheduling: true
      all2all_backend: flashinfer_nvlink_two_sided
      load_balance_method: least_requests
    budget_covers_context: false
    reserves:
      sampler_bytes_per_logit: 4
      fixed_activations_bytes: 123480310  # 0.115 GiB
      cuda_graphs_bytes: 354334802  # 0.33 GiB
      cuda_graphs_bytes_per_layer: 19327353  # 0.018 GiB
      activations_in_budget: true
      longest_request_must_fit: false
    worker_rules: {graphs_hold_prefills: false}
  - release: "1.1"
  - release: "1.2"
    defaults: {all2all_backend: flashinfer_nvlink_one_sided}
  - release: "1.3"
  - release: "1.4"
