schema_version: 1
name: vllm
notes: >-
  The defaults are those of `vllm serve`. The reserves are fitted to start-up logs on H100,
  published by the llm-d-planner project (Apache-2.0). A release states only what changed.
default_release: "0.19"
releases:
  - release: "0.10"
    defaults:
      tensor_parallel_size: 1
      dtype: auto
      kv_cache_dtype: auto
      max_num_seqs: 256
      max_num_batched_tokens: 2048
      block_size: 16
      gpu_memory_utilization: 0.9
      enable_prefix_caching: true
      enable_chunked_prefill: true
      async_scheduling: false
    large_gpus:
      - min_capacity_bytes: 75161927680  # 70 GiB
        unless_named: a100
        defaults: {max_num_seqs: 1024, max_num_batched_tokens: 8192}
    reserves:
      sampler_bytes_per_logit: 12  # Assumed for FlashInfer's sampler, which does not sort.
      fixed_activations_bytes: 59055800  # 0.055 GiB
      cuda_graphs_bytes: 0  # Graphs are captured outside the budget.
      cuda_graphs_bytes_per_layer: 0
      activations_in_budget: true
      longest_request_must_fit: true
    rocm_reserves: {sampler_bytes_per_logit: 36}
    kv_rules:
      admits_on_first_chunk: true
      keeps_duplicate_blocks: true
      drafts_drop_last_hit_block: true
  - release: "0.11"
    rocm_reserves: {sampler_bytes_per_logit: 36}
  - release: "0.12"
    reserves: {sampler_bytes_per_logit: 36}  # The sampler sorts the logits.
  - release: "0.13"
  - release: "0.14"
    defaults: {async_scheduling: true}
  - release: "0.15"
    kv_rules: {caches_state: true}
    api_server_per_rank: true
  - release: "0.16"
  - release: "0.17"
    reserves:
      sampler_bytes_per_logit: 12
      fixed_activations_bytes: 123480310  # 0.115 GiB
  - release: "0.18"
  - release: "0.19"
    kv_rules: {admits_on_first_chunk: false}
  - release: "0.20"
    kv_rules: {caps_window_at_admission: true, needs_state_block_per_seq: true}
  - release: "0.21"
    defaults: {gpu_memory_utilization: 0.92}
    reserves:
      cuda_graphs_bytes: 354334802  # 0.33 GiB
      cuda_graphs_bytes_per_layer: 19327353  # 0.018 GiB
  - release: "0.22"
    kv_rules: {frees_window_blocks_with_connector: true}
  - release: "0.23"
    kv_rules: {reuses_partial_blocks_first: true}
  - release: "0.24"
  - release: "0.25"
  - release: "0.26"
    kv_rules: {keeps_window_for_steps_in_flight: true}
  - release: "0.27"
  - release: "0.28"
    kv_rules: {caches_state_by_default: true}
    large_gpus:
      - min_capacity_bytes: 171798691840  # 160 GiB
        defaults: {max_num_batched_tokens: 16384}
