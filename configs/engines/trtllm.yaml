schema_version: 1
name: trtllm
notes: >-
  The defaults are those of `trtllm-serve` with the PyTorch backend. It measures the peak of a trial
  step, with its graphs. With no start-up log to read, their sizes are assumed to be those of vLLM
  0.21. A release states only what changed.
policy: mixed-by-capacity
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
      load_balance_method: least_tokens
      max_cudagraph_capture_size: 128  # Requests: it grows with their drafts.
    reserves:
      sampler_bytes_per_logit: 4
      fixed_activations_bytes: 123480310  # 0.115 GiB
      cuda_graphs_bytes: 354334802  # 0.33 GiB
      cuda_graphs_bytes_per_layer: 19327353  # 0.018 GiB
      activations_in_budget: true
      longest_request_must_fit: false
    kv_rules: {frees_window_blocks: false}
    worker_rules: {graphs_hold_prefills: false}
    scheduler_rules:
      rejects_prompts_over_budget: true
      cuts_chunks_at_blocks: true
      launches_in_scheduler_thread: true
      streams_by_steps: true
      ranks_share_queue: true
      adopts_first_token: true
  - release: "1.1"
  - release: "1.2"
    defaults: {all2all_backend: flashinfer_nvlink_one_sided}
  - release: "1.3"
  - release: "1.4"

# Defaults that follow from a pool's other keys. A later entry wins.
pool_defaults:
  - when: {engine_version: {below: "1.2"}, gpus_in_lockstep: {below: 9}}
    defaults: {all2all_backend: allgather_reducescatter}
  - {when: {spans_nvlink_domains: true}, defaults: {all2all_backend: allgather_reducescatter}}
  - {when: {compute_capability: [{below: 9}, {from: 11}]}, defaults: {all2all_backend: allgather_reducescatter}}

# What `trtllm-serve` refuses as it starts. docs/engines.md explains `when`.
startup_rules:
  - {when: {enable_lora: true}, key: enable_lora, refusal: "is on, but Orrery does not model LoRA for TensorRT-LLM", remedy: "Use vllm, or remove the key."}
  - {when: {scheduling_policy: priority}, key: scheduling_policy, refusal: "is priority, which Orrery does not model for TensorRT-LLM", remedy: "Use vllm or sglang, or remove the key."}
  # Keys of other engines.
  - {when: {scheduler_recv_interval: {from: 2}}, key: scheduler_recv_interval, refusal: is no setting of TensorRT-LLM, remedy: Remove the key.}
  - {when: {max_prefill_tokens: {from: 1}}, key: max_prefill_tokens, refusal: is no setting of TensorRT-LLM, remedy: Remove the key.}
  - {when: {priority_preemption_threshold: {not: ""}}, key: priority_preemption_threshold, refusal: is no setting of TensorRT-LLM, remedy: Remove the key.}
  - {when: {enable_mixed_chunk: true}, key: enable_mixed_chunk, refusal: is no setting of TensorRT-LLM, remedy: Remove the key.}
  - {when: {num_reserved_decode_tokens: {from: 1}}, key: num_reserved_decode_tokens, refusal: is no setting of TensorRT-LLM, remedy: Remove the key.}
  - {when: {long_prefill_token_threshold: {from: 1}}, key: long_prefill_token_threshold, refusal: is no setting of TensorRT-LLM, remedy: Remove the key.}
  - {when: {use_flashinfer_sampler: true}, key: use_flashinfer_sampler, refusal: is no setting of TensorRT-LLM, remedy: Remove the key.}
  - {when: {enable_dbo: true}, key: enable_dbo, refusal: is no setting of TensorRT-LLM, remedy: Remove the key.}
  - when: {vendor: amd}
    key: engine
    refusal: is trtllm, which runs only on NVIDIA's GPUs
    remedy: Use vllm, sglang or atom.
  - when: {compute_capability: {below: 8}}
    key: engine
    refusal: is trtllm, which needs compute capability 8.0
    remedy: Use vllm.
  - when: {gpu_memory_utilization: {below: 1}}
    key: gpu_memory_utilization
    refusal: is no setting of TensorRT-LLM, which gives the KV cache a share of the memory that is left
    remedy: Set kv_cache_free_gpu_memory_fraction instead.
  - when: {all2all_backend: [mori, mori_high_throughput, mori_low_latency]}
    key: all2all_backend
    refusal: is <all2all_backend>, but MoRI runs only on AMD's GPUs
    remedy: Remove the key.
  - when: {quantization: fp8, compute_capability: {below: 8.9}}
    key: quantization
    refusal: is fp8, for which TensorRT-LLM needs compute capability 8.9
    remedy: Use an unquantised checkpoint, or int4.
  - when: {quantization: nvfp4, compute_capability: {below: 10}, engine_version: {below: "1.3"}}
    key: quantization
    refusal: is nvfp4, for which TensorRT-LLM <engine_version> needs a Blackwell GPU
    remedy: Use fp8.
  - when: {pipeline_parallel_size: {from: 2}, async_scheduling: true}
    key: async_scheduling
    refusal: is on, but TensorRT-LLM has no overlap scheduler in a pipeline
    remedy: Turn it off.
  - when: {draft_method: mtp, mtp_layers: 0}
    key: speculative
    warning: has method mtp, but the model has no MTP layer, so TensorRT-LLM would not start
    remedy: Use method eagle, with a drafter that was trained for this model.
