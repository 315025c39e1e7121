schema_version: 1
name: sglang
notes: >-
  The defaults are those of SGLang's server. It works out mem-fraction-static from the GPU and the
  chunk size, so gpu_memory_utilization has no default here. A default max_cudagraph_capture_size
  counts requests, and grows with their drafts. A release states only what changed.
policy: prefill-first-with-reserve
decode_stages_match_prefill: true
default_release: "1.0"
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
      all2all_backend: allgather_reducescatter
      load_balance_method: round_robin
      num_reserved_decode_tokens: 512
      max_cudagraph_capture_size: 512
    ranks_share_default_budget: true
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
      long_context_share_on_rocm: 0.85  # AITER's attention needs the rest.
    kv_rules: {frees_window_blocks: false}
    worker_rules:
      graphs_hold_prefills: false
      places_ranks_within_stages: true
      last_stage_takes_spare_layer: true
      splits_small_steps: true
    scheduler_rules:
      launches_in_scheduler_thread: true
      # It sends whenever the length is one more than a multiple, which drafts skip as often as they gain.
      streams_by_steps: true
      adopts_first_token: true
      adoption_takes_a_step: true
      sends_to_both_pools: true
  - release: "0.5.10"
    scheduler_rules: {adoption_takes_a_step: false}
  - release: "0.5.11"
  - release: "1.0"
    graphs_cover_given_seqs: true
    spares_memory_for_prefill_graphs: true
    kv_rules: {keeps_radix_tree: true, shares_blocks_within_step: false}
    scheduler_rules: {streams_by_steps: false, projects_decodes: true}

# Defaults that follow from a pool's other keys. A later entry wins.
pool_defaults:
  - {when: {draft_tokens: {from: 1}}, defaults: {max_num_seqs: 48}}
  - {when: {draft_tokens: {from: 1}, engine_version: ["0.5", "0.5.10"]}, defaults: {async_scheduling: false}}
  - {when: {capacity_gib: {below: 160}, gpus_in_lockstep: {below: 4}}, defaults: {max_cudagraph_capture_size: 256}}
  - {when: {capacity_gib: {below: 60}}, defaults: {max_cudagraph_capture_size: 160}}
  - {when: {capacity_gib: {below: 60}, gpus_in_lockstep: {below: 4}}, defaults: {max_cudagraph_capture_size: 32}}
  - {when: {capacity_gib: {below: 35}}, defaults: {max_cudagraph_capture_size: 80}}
  - {when: {capacity_gib: {below: 35}, gpus_in_lockstep: {below: 4}}, defaults: {max_cudagraph_capture_size: 24}}
  - when: {engine_version: {from: "1.0"}, capacity_gib: {from: 20, below: 60}}
    defaults: {max_num_batched_tokens: 4096, max_cudagraph_capture_size: 160}
  - when: {engine_version: {from: "1.0"}, capacity_gib: {from: 20, below: 60}, gpus_in_lockstep: {below: 4}}
    defaults: {max_cudagraph_capture_size: 128}
  - {when: {capacity_gib: {below: 20}}, defaults: {max_cudagraph_capture_size: 8}}

# What the server refuses as it starts, read from the source of 0.5.15. docs/engines.md explains `when`.
startup_rules:
  - {when: {enable_lora: true}, key: enable_lora, refusal: "is on, but Orrery does not model LoRA for SGLang", remedy: "Use vllm, or remove the key."}
  # Keys of other engines.
  - {when: {capacity_scheduler_policy: {not: ""}}, key: capacity_scheduler_policy, refusal: is no setting of SGLang, remedy: Remove the key.}
  - {when: {kv_cache_free_gpu_memory_fraction: {not: ""}}, key: kv_cache_free_gpu_memory_fraction, refusal: is no setting of SGLang, remedy: Remove the key.}
  - {when: {batch_wait_steps: {from: 1}}, key: batch_wait_steps, refusal: is no setting of SGLang, remedy: Remove the key.}
  - when: {all2all_backend: [mori, mori_high_throughput, mori_low_latency], vendor: nvidia}
    key: all2all_backend
    refusal: is <all2all_backend>, but MoRI runs only on AMD's GPUs
    remedy: Use one of DeepEP's backends, or remove the key.
  - when: {all2all_backend: [flashinfer_nvlink_one_sided, flashinfer_nvlink_two_sided], vendor: amd}
    key: all2all_backend
    refusal: is <all2all_backend>, which needs NVLink
    remedy: Use mori, or remove the key.
  - when: {enable_dbo: true, all2all_backend: [allgather_reducescatter, naive]}
    key: enable_dbo
    refusal: is on, but SGLang overlaps micro-batches only with an all-to-all of tokens
    remedy: Set all2all_backend, for example to deepep_auto.
  - when: {cut_scales: {not: ""}, vendor: {not: amd}}
    key: tensor_parallel_size
    refusal: "is <tensor_parallel_size>, and SGLang would not load the weights: <cut_scales>"
    remedy: <uncut_layouts>
  # On ROCm the slices of experts are padded.
  - when: {cut_part: {not: ["", an expert]}, vendor: amd}
    key: tensor_parallel_size
    refusal: "is <tensor_parallel_size>, and SGLang would not load the weights: <cut_scales>"
    remedy: <uncut_layouts>
  # The models that are left out here can fill spare slots with redundant experts.
  - when:
      enable_expert_parallel: true
      spare_expert_slots: {from: 1}
      model_type: {not: ["", deepseek_v2, deepseek_v3, kimi_k2, qwen3_moe]}
    key: enable_expert_parallel
    refusal: is set for <expert_group_size> GPUs, but SGLang needs as many experts on each
    remedy: Make tensor_parallel_size x data_parallel_size a divisor of the number of experts.
  - when: {data_parallel_size: {from: 2}, has_experts: false, spans_nodes: true}
    key: data_parallel_size
    refusal: is <data_parallel_size>, but SGLang keeps the ranks of a dense model in one node
    remedy: Use replicas.
  - when: {quantization: int8, weight_only: false, vendor: nvidia, compute_capability: {from: 10}}
    key: quantization
    refusal: is int8, but SGLang has no INT8 kernel for compute capability <compute_capability>
    remedy: Use fp8, or a checkpoint that quantises weights only.
  - when: {quantization: nvfp4, has_experts: true, vendor: amd}
    key: quantization
    refusal: is nvfp4, but SGLang has no kernel for NVFP4 experts on ROCm
    remedy: Use mxfp4 or fp8.
  - when: {quantization: fp8, quantization_method: modelopt, vendor: amd}
    key: quantization
    refusal: is ModelOpt's FP8, which SGLang does not load on ROCm
    remedy: Use another FP8 checkpoint.
  - when: {quantization: fp8, quantization_method: modelopt, compute_capability: {below: 8.9}}
    key: quantization
    refusal: is ModelOpt's FP8, for which SGLang needs compute capability 8.9
    remedy: Use another FP8 checkpoint.
  - when: {quantization: [fp8, nvfp4, mxfp4], compute_capability: {below: 8}}
    key: quantization
    refusal: is <quantization>, for which SGLang needs compute capability 8.0
    remedy: Use int4.
  - when: {quantization: {not: ""}, dtype: float32}
    key: dtype
    refusal: is float32, but SGLang's kernels for <quantization> take only 16-bit types
    remedy: Use bfloat16.
  - when: {kv_cache_converts: true, kv_cache_dtype: float16}
    key: kv_cache_dtype
    refusal: is float16, which SGLang does not offer
    remedy: Use auto or fp8.
  - when: {budget_is_whole_blocks: false, enable_chunked_prefill: true, role: {not: decode}}
    key: max_num_batched_tokens
    refusal: is <max_num_batched_tokens>, but SGLang needs a multiple of block_size (<block_size>)
    remedy: Change one of the two.
  - when: {kv_offloading_size: {not: ""}, role: decode}
    key: kv_offloading_size
    refusal: is set, but a decode server of SGLang has no radix cache to offload
    remedy: Set it for the prefill pool only.
  - when: {pipeline_parallel_size: {from: 2}, async_scheduling: true}
    key: async_scheduling
    refusal: is on, but SGLang has no overlap scheduler in a pipeline
    remedy: Turn it off.
  - when: {pipeline_parallel_size: {from: 2}, draft_tokens: {from: 1}}
    key: speculative
    refusal: is set, but SGLang refuses drafts in a pipeline
    remedy: Remove it, or pipeline_parallel_size.
  - when: {long_prefill_token_threshold: {from: 1}}
    key: long_prefill_token_threshold
    refusal: is set, but SGLang has no such option, and cuts only one prompt at a time
    remedy: Remove it, and lower max_num_batched_tokens for shorter chunks.
  - when: {draft_method: mtp, mtp_layers: 0}
    key: speculative
    warning: has method mtp, but the model has no MTP layer, so SGLang would not start
    remedy: Use method eagle, with a drafter that was trained for this model.
