schema_version: 1
name: atom
notes: >-
  The defaults are those of ROCm's ATOM in August 2026. It deducts activations and graphs as vLLM
  does. With no start-up log to read, their sizes are assumed to be those of vLLM 0.21.
policy: prefill-first
default_release: "0.1"
releases:
  - release: "0.1"
    defaults:
      tensor_parallel_size: 1
      dtype: auto
      kv_cache_dtype: auto
      max_num_seqs: 512
      max_num_batched_tokens: 16384
      block_size: 16
      gpu_memory_utilization: 0.9
      enable_prefix_caching: true
      enable_chunked_prefill: true
      async_scheduling: true
      all2all_backend: mori
      load_balance_method: least_requests
      max_cudagraph_capture_size: 512  # Requests: it grows with their drafts.
    reserves:
      sampler_bytes_per_logit: 12
      fixed_activations_bytes: 123480310  # 0.115 GiB
      cuda_graphs_bytes: 354334802  # 0.33 GiB
      cuda_graphs_bytes_per_layer: 19327353  # 0.018 GiB
      activations_in_budget: true
      longest_request_must_fit: false
    kv_rules:
      frees_window_blocks: false
      keeps_duplicate_blocks: true
      hides_older_duplicates: true
      shares_blocks_within_step: false
      reuses_partial_blocks_first: true
    worker_rules: {graphs_hold_prefills: false}
    scheduler_rules:
      launches_in_scheduler_thread: true
      adopts_first_token: true
      defers_output: true
      resumes_after_prompt: true

pool_defaults:
  - {when: {data_parallel_size: {from: 2}, has_experts: true}, defaults: {prefill_delay_steps: 200}}

startup_rules:
  - {when: {enable_lora: true}, key: enable_lora, refusal: "is on, but Orrery does not model LoRA for ATOM", remedy: "Use vllm, or remove the key."}
  - {when: {scheduling_policy: priority}, key: scheduling_policy, refusal: "is priority, which Orrery does not model for ATOM", remedy: "Use vllm or sglang, or remove the key."}
  # Keys of other engines.
  - {when: {capacity_scheduler_policy: {not: ""}}, key: capacity_scheduler_policy, refusal: is no setting of ATOM, remedy: Remove the key.}
  - {when: {kv_cache_free_gpu_memory_fraction: {not: ""}}, key: kv_cache_free_gpu_memory_fraction, refusal: is no setting of ATOM, remedy: Remove the key.}
  - {when: {batch_wait_steps: {from: 1}}, key: batch_wait_steps, refusal: is no setting of ATOM, remedy: Remove the key.}
  - {when: {scheduler_recv_interval: {from: 2}}, key: scheduler_recv_interval, refusal: is no setting of ATOM, remedy: Remove the key.}
  - {when: {stream_interval: {from: 2}}, key: stream_interval, refusal: is no setting of ATOM, remedy: Remove the key.}
  - {when: {max_prefill_tokens: {from: 1}}, key: max_prefill_tokens, refusal: is no setting of ATOM, remedy: Remove the key.}
  - {when: {priority_preemption_threshold: {not: ""}}, key: priority_preemption_threshold, refusal: is no setting of ATOM, remedy: Remove the key.}
  - {when: {enable_mixed_chunk: true}, key: enable_mixed_chunk, refusal: is no setting of ATOM, remedy: Remove the key.}
  - {when: {num_reserved_decode_tokens: {from: 1}}, key: num_reserved_decode_tokens, refusal: is no setting of ATOM, remedy: Remove the key.}
  - when: {vendor: nvidia}
    key: engine
    warning: is atom, which runs only on AMD's GPUs
    remedy: Use vllm or sglang.
  - when: {pipeline_parallel_size: {from: 2}, data_parallel_size: {from: 2}, has_experts: true}
    key: data_parallel_size
    refusal: is <data_parallel_size>, but ATOM refuses data-parallel attention in a pipeline
    remedy: Use replicas.
  - when: {threshold_exceeds_context: true}
    key: long_prefill_token_threshold
    refusal: is above max_model_len, which ATOM refuses
    remedy: Lower it to <max_model_len> or less.
  - when: {threshold_cuts_blocks: true}
    key: long_prefill_token_threshold
    refusal: is below block_size, which ATOM refuses
    remedy: Raise it to <block_size> or more.
  - when: {draft_method: mtp, mtp_layers: 0}
    key: speculative
    warning: has method mtp, but the model has no MTP layer, so ATOM would not start
    remedy: Use method eagle, with a drafter that was trained for this model.
