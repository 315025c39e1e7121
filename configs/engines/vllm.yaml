schema_version: 1
name: vllm
notes: >-
  The defaults are those of `vllm serve`. The reserves are fitted to start-up logs on H100,
  published by the llm-d-planner project (Apache-2.0). A release states only what changed.
policy: mixed
default_release: "0.36"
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
      all2all_backend: allgather_reducescatter
      load_balance_method: least_requests
    large_gpus:
      - min_capacity_bytes: 75161927680  # 70 GiB
        unless_named: a100
        defaults: {max_num_seqs: 1024, max_num_batched_tokens: 8192}
    reserves:
      # The sampler sorts the logits. FlashInfer, which does not, is an optional install.
      sampler_bytes_per_logit: 36
      fixed_activations_bytes: 59055800  # 0.055 GiB
      cuda_graphs_bytes: 0  # Graphs are captured outside the budget.
      cuda_graphs_bytes_per_layer: 0
      activations_in_budget: true
      longest_request_must_fit: true
    budget_covers_seqs: true
    block_holds_state: true
    scheduler_rules: {weighs_waiting_fourfold: true, own_victim_ends_step: true}
    kv_rules:
      admits_on_first_chunk: true
      keeps_duplicate_blocks: true
      drafts_drop_last_hit_block: true
  - release: "0.11"
  - release: "0.12"
  - release: "0.13"
  - release: "0.14"
    defaults: {async_scheduling: true}
    kv_rules: {frees_chunked_blocks: true}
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
    defaults: {gpu_memory_utilization: 0.92}
    reserves:
      cuda_graphs_bytes: 354334802  # 0.33 GiB
      cuda_graphs_bytes_per_layer: 19327353  # 0.018 GiB
  - release: "0.21"
  - release: "0.22"
    kv_rules: {frees_window_blocks_with_connector: true}
  - release: "0.23"
  - release: "0.24"
    kv_rules: {reuses_partial_blocks_first: true, saves_state_after_shared_prefix: true}
  - release: "0.25"
  - release: "0.26"
    kv_rules: {keeps_window_for_steps_in_flight: true}
  - release: "0.27"
    scheduler_rules: {weighs_waiting_fourfold: false}
  - release: "0.28"
    kv_rules: {caches_state_by_default: true}
    large_gpus:
      - min_capacity_bytes: 171798691840  # 160 GiB
        defaults: {max_num_batched_tokens: 16384}
  - release: "0.29"
  - release: "0.30"
  - release: "0.31"
  - release: "0.32"
  - release: "0.33"
    scheduler_rules: {own_victim_ends_step: false}
  - release: "0.34"
    # The cache is sized after warm-up, from the memory that is then free.
    defaults: {block_size: 64, gpu_memory_utilization: 1}
    reserves: {margin_bytes: 1073741824, margin_share: 0.75}
  - release: "0.35"
  - release: "0.36"
    # Found by running this release beside the model. Most of it began in releases that were not.
    scheduler_rules:
      ranks_pin_adapters: true
      lifts_threshold_when_alone: true
      schedules_drafts_as_tokens: true
      guards_pulled_blocks: true
    kv_rules: {caches_only_checkpoints: true, drafts_match_next_token: true, drafts_drop_last_hit_block: false}

# Defaults that follow from a pool's other keys. A later entry wins.
pool_defaults:
  # On ROCm, a connector cannot register a cache that is sized after warm-up.
  - when: {engine_version: {from: "0.34"}, vendor: amd, role: {not: ""}}
    defaults: {gpu_memory_utilization: 0.92}
  - when: {engine_version: {from: "0.28"}, compute_capability: {from: 10, below: 11}, max_num_seqs: {from: 512}}
    defaults: {max_cudagraph_capture_size: 1024}
  - when: {engine_version: {from: "0.36"}, compute_capability: {from: 10, below: 11}}
    defaults: {max_cudagraph_capture_size: 8192}
  - when:
      engine_version: {from: "0.35"}
      enable_expert_parallel: true
      compute_capability: {from: 10, below: 11}
      spans_nvlink_domains: false
    defaults: {all2all_backend: flashinfer_nvlink_one_sided}
  # The kernels of sparse and compressed attention each take one size of block.
  - {when: {has_sparse_attention: true, has_latent_attention: true, vendor: nvidia}, defaults: {block_size: 64}}
  - {when: {has_sparse_attention: true, has_latent_attention: false}, defaults: {block_size: 128}}
  - {when: {has_compressed_attention: true}, defaults: {block_size: 256}}

# What `vllm serve` refuses as it starts, read from its source. docs/engines.md explains `when`.
startup_rules:
  # Keys of other engines.
  - {when: {capacity_scheduler_policy: {not: ""}}, key: capacity_scheduler_policy, refusal: is no setting of vLLM, remedy: Remove the key.}
  - {when: {kv_cache_free_gpu_memory_fraction: {not: ""}}, key: kv_cache_free_gpu_memory_fraction, refusal: is no setting of vLLM, remedy: Remove the key.}
  - {when: {batch_wait_steps: {from: 1}}, key: batch_wait_steps, refusal: is no setting of vLLM, remedy: Remove the key.}
  - {when: {scheduler_recv_interval: {from: 2}}, key: scheduler_recv_interval, refusal: is no setting of vLLM, remedy: Remove the key.}
  - {when: {max_prefill_tokens: {from: 1}}, key: max_prefill_tokens, refusal: is no setting of vLLM, remedy: Remove the key.}
  - {when: {priority_preemption_threshold: {not: ""}}, key: priority_preemption_threshold, refusal: is no setting of vLLM, remedy: Remove the key.}
  - {when: {enable_mixed_chunk: true}, key: enable_mixed_chunk, refusal: is no setting of vLLM, remedy: Remove the key.}
  - {when: {num_reserved_decode_tokens: {from: 1}}, key: num_reserved_decode_tokens, refusal: is no setting of vLLM, remedy: Remove the key.}
  - {when: {prefill_delay_steps: {from: 1}}, key: prefill_delay_steps, refusal: is no setting of vLLM, remedy: Remove the key.}
  - when: {all2all_backend: [mori, mori_high_throughput, mori_low_latency], vendor: nvidia}
    key: all2all_backend
    refusal: is <all2all_backend>, but MoRI runs only on AMD's GPUs
    remedy: Use one of DeepEP's backends, or remove the key.
  - when: {all2all_backend: [flashinfer_nvlink_one_sided, flashinfer_nvlink_two_sided], vendor: amd}
    key: all2all_backend
    refusal: is <all2all_backend>, which needs NVLink
    remedy: Use mori, or remove the key.
  - when: {all2all_backend: deepep_auto}
    key: all2all_backend
    refusal: is deepep_auto, but vLLM keeps to one of DeepEP's modes
    remedy: Use deepep_low_latency or deepep_high_throughput.
  - when:
      enable_dbo: true
      all2all_backend: {not: [deepep_low_latency, deepep_high_throughput, deepep_v2, nixl_ep]}
    key: enable_dbo
    refusal: is on, but vLLM cannot overlap micro-batches with <all2all_backend>
    remedy: Set all2all_backend to deepep_low_latency or deepep_high_throughput.
  - when: {stream_interval: {from: 2}, engine_version: {below: "0.11"}}
    key: stream_interval
    refusal: is <stream_interval>, but vLLM <engine_version> sends every token at once
    remedy: Remove the key, or use vLLM 0.12 or later.
  - when: {cut_scales: {not: ""}}
    key: tensor_parallel_size
    refusal: "is <tensor_parallel_size>, and vLLM would not load the weights: <cut_scales>"
    remedy: <uncut_layouts>
  - when: {quantization: int8, weight_only: false, vendor: nvidia, compute_capability: {from: 10}}
    key: quantization
    refusal: is int8, but vLLM has no INT8 kernel for compute capability <compute_capability>
    remedy: Use fp8, or a checkpoint that quantises weights only.
  - when: {quantization: nvfp4, has_experts: true, vendor: amd, engine_version: {below: "0.20"}}
    key: quantization
    refusal: is nvfp4, but vLLM <engine_version> has no kernel for NVFP4 experts on ROCm
    remedy: Use mxfp4 or fp8, or vLLM 0.20 or later.
  - when: {quantization: fp8, quantization_method: modelopt, vendor: amd, engine_version: {below: "0.21"}}
    key: quantization
    refusal: is ModelOpt's FP8, which vLLM <engine_version> does not load on ROCm
    remedy: Use another FP8 checkpoint, or vLLM 0.21 or later.
  - when:
      quantization: fp8
      quantization_method: modelopt
      compute_capability: {below: 8.9}
      engine_version: {below: "0.27"}
    key: quantization
    refusal: is ModelOpt's FP8, for which vLLM <engine_version> needs compute capability 8.9
    remedy: Use another FP8 checkpoint, or vLLM 0.27 or later.
  - when: {quantization: [fp8, nvfp4], compute_capability: {below: 8}, engine_version: {below: "0.14"}}
    key: quantization
    refusal: is <quantization>, for which vLLM <engine_version> needs compute capability 8.0
    remedy: Use int4, or a later release.
  - when: {quantization: [fp8, nvfp4, int8], compute_capability: {below: 7.5}, engine_version: {from: "0.14"}}
    key: quantization
    refusal: is <quantization>, for which vLLM needs compute capability 7.5
    remedy: Use an unquantised checkpoint.
  - when: {dtype: bfloat16, compute_capability: {below: 8}}
    key: dtype
    refusal: is bfloat16, which needs compute capability 8.0
    remedy: Use float16.
  - when: {quantization: mxfp4, quantization_method: [mxfp4, ""], dtype: float16}
    key: dtype
    refusal: is float16, but vLLM's MXFP4 kernels take only bfloat16
    remedy: Use bfloat16.
  - when: {quantization: {not: ""}, dtype: float32}
    key: dtype
    refusal: is float32, but vLLM's kernels for <quantization> take only 16-bit types
    remedy: Use bfloat16.
  - when: {quantization_method: [awq, gptq], dtype: bfloat16, vendor: amd, engine_version: {below: "0.20"}}
    key: dtype
    refusal: is bfloat16, but on ROCm vLLM <engine_version> runs <quantization_method> only in float16
    remedy: Use float16.
  - when: {model_type: [gemma2, gemma3_text], dtype: float16}
    key: dtype
    refusal: is float16, which vLLM refuses for <model_type> as unstable
    remedy: Use bfloat16.
  - when: {kv_cache_converts: true, kv_cache_dtype: float16, engine_version: {below: "0.18"}}
    key: kv_cache_dtype
    refusal: is float16, which vLLM <engine_version> does not offer
    remedy: Use auto or fp8.
  - when: {kv_cache_converts: true, kv_cache_dtype: bfloat16, engine_version: {below: "0.11"}}
    key: kv_cache_dtype
    refusal: is bfloat16, which vLLM <engine_version> does not offer
    remedy: Use auto or fp8.
  - when:
      kv_cache_dtype: fp8
      has_latent_attention: true
      vendor: nvidia
      compute_capability: [{below: 9}, {from: 11}]
      engine_version: {below: "0.18"}
    key: kv_cache_dtype
    refusal: is fp8, but vLLM <engine_version> has no kernel for such an MLA cache on this GPU
    remedy: Use bfloat16, or vLLM 0.18 or later.
  - when:
      block_size: {not: [1, 8, 16, 32, 64, 128, 256]}
      has_linear_attention: false
      engine_version: {below: "0.18"}
    key: block_size
    refusal: is <block_size>, which vLLM <engine_version> does not offer
    remedy: Use 16, 32, 64 or 128.
  - when: {block_size: [1, 8], has_latent_attention: false, vendor: nvidia, engine_version: {below: "0.12"}}
    key: block_size
    refusal: is <block_size>, but the attention kernels of vLLM <engine_version> need a multiple of 16
    remedy: Use 16, 32, 64 or 128.
  - when: {block_size: 256, has_linear_attention: false, engine_version: {below: "0.12"}}
    key: block_size
    refusal: is 256, which vLLM <engine_version> does not offer
    remedy: Use 16, 32, 64 or 128.
  # The CUDA context, which takes more than this, is made before the free memory is checked.
  - when: {unbudgeted_gib: {below: 0.25}, vendor: nvidia, engine_version: {below: "0.34"}}
    key: gpu_memory_utilization
    refusal: is <gpu_memory_utilization>, which is more than is free as vLLM starts
    remedy: Use 0.95 or less.
  - when: {use_flashinfer_sampler: true, vendor: amd}
    key: use_flashinfer_sampler
    refusal: is set, but FlashInfer does not run on ROCm
    remedy: Remove the key.
  - when: {kv_offloading_size: {not: ""}, engine_version: {below: "0.11"}}
    key: kv_offloading_size
    refusal: is set, but vLLM <engine_version> has no CPU tier
    remedy: Remove the key, or use vLLM 0.11 or later.
  - when: {role: {not: ""}, has_linear_attention: true, engine_version: {below: "0.22"}}
    key: role
    refusal: is <role>, but vLLM <engine_version> cannot transfer the state of linear attention
    remedy: Remove role, or use vLLM 0.22 or later.
  - when: {draft_tokens: {from: 1}, async_scheduling: true, engine_version: {below: "0.12"}}
    key: async_scheduling
    refusal: is on, but vLLM <engine_version> cannot draft with it
    remedy: Turn it off, or use vLLM 0.12 or later.
  - when: {pipeline_parallel_size: {from: 2}, async_scheduling: true, engine_version: {below: "0.15"}}
    key: async_scheduling
    refusal: is on, but vLLM <engine_version> refuses that in a pipeline
    remedy: Turn it off, or use vLLM 0.15 or later.
  - when: {pipeline_parallel_size: {from: 2}, draft_tokens: {from: 1}}
    key: speculative
    warning: is set for a pipeline, which vLLM starts only if the drafter's own code supports stages
    remedy: Try the command before you rely on it.
  - when: {pipeline_parallel_size: {from: 2}, role: {not: ""}}
    key: role
    warning: is set for a pipeline, but vLLM's NixlConnector, which serve.sh names, does not support stages
    remedy: Use a connector that does, or SGLang.
  - when: {threshold_cuts_blocks: true, has_linear_attention: true, enable_prefix_caching: true}
    key: long_prefill_token_threshold
    refusal: is <long_prefill_token_threshold>, but to cache state vLLM needs a whole block (<block_size>)
    remedy: Raise it, or turn enable_prefix_caching off.
  - when: {enable_lora: true, max_lora_rank: {not: [1, 8, 16, 32, 64, 128, 256, 320, 512]}}
    key: max_lora_rank
    refusal: is <max_lora_rank>, which vLLM does not offer
    remedy: Use the next of 8, 16, 32, 64, 128, 256, 320 and 512.
  - when: {enable_lora: true, spare_cpu_loras: {below: 0}}
    key: max_cpu_loras
    refusal: is <max_cpu_loras>, but CPU memory also holds the <max_loras> adapters of max_loras
    remedy: Raise it to <max_loras>, or remove the key.
  - when: {enable_lora: true, spare_cpu_loras: {from: 1}, has_experts: true, data_parallel_size: {from: 2}, engine_version: {from: "0.36"}}
    key: max_cpu_loras
    refusal: is above max_loras, but ranks that share experts never unload an adapter
    remedy: Remove the key.
  - when: {enable_lora: true, enable_eplb: true, engine_version: {from: "0.36"}}
    key: enable_lora
    refusal: is on, but vLLM does not move adapters with the experts that enable_eplb moves
    remedy: Turn one of them off.
  - when: {enable_lora: true, draft_tokens: {from: 1}, budget_covers_drafts: false}
    key: max_num_seqs
    refusal: is <max_num_seqs>, but with LoRA the drafts of so many must fit max_num_batched_tokens
    remedy: Lower it, or raise max_num_batched_tokens to <decode_tokens>.
  - when: {enable_lora: false, max_loras: {from: 2}}
    key: max_loras
    warning: is not used, since enable_lora is off
    remedy: Set enable_lora, or remove the key.
  - when: {draft_method: mtp, drafts_suit_mtp_layers: false}
    key: speculative
    refusal: drafts <draft_tokens> tokens, but vLLM needs a multiple of the <mtp_layers> MTP layers
    remedy: Change num_speculative_tokens.
  - when: {draft_method: mtp, model_type: glm4_moe, engine_version: {below: "0.11"}}
    key: speculative
    refusal: has method mtp, but vLLM <engine_version> does not find this model's MTP layer by itself
    remedy: Use vLLM 0.11 or later.
  - when: {draft_method: mtp, mtp_layers: 0}
    key: speculative
    warning: has method mtp, but the model has no MTP layer, so vLLM would not start
    remedy: Use method eagle, with a drafter that was trained for this model.
  - when: {model_type: minimax_m2, engine_version: {below: "0.11"}}
    key: engine_version
    refusal: is <engine_version>, which cannot load MiniMax-M2
    remedy: Use vLLM 0.12 or later.
  - when: {model_type: minimax_m2, engine_version: "0.11"}
    key: engine_version
    warning: is 0.11, of which 0.11.0 cannot load MiniMax-M2
    remedy: Use vLLM 0.11.2 or later.
  - when: {model_type: kimi_k2, has_image_encoder: true, engine_version: {below: "0.15"}}
    key: engine_version
    refusal: is <engine_version>, which cannot load Kimi-K2.5
    remedy: Use vLLM 0.15 or later.
  - when: {model_type: [qwen3_5_text, qwen3_5_moe_text], engine_version: {below: "0.17"}}
    key: engine_version
    refusal: is <engine_version>, which cannot load Qwen3.5
    remedy: Use vLLM 0.17 or later.
  - when: {model_type: gemma4_text, engine_version: {below: "0.19"}}
    key: engine_version
    refusal: is <engine_version>, which cannot load Gemma 4
    remedy: Use vLLM 0.19 or later.
  - when: {model_type: [deepseek_v32, qwen3_vl_text, qwen3_vl_moe_text], engine_version: {below: "0.11"}}
    key: engine_version
    warning: is <engine_version>, whose release on PyPI cannot load this model
    remedy: Use vLLM 0.11 or later.
  - when: {model_type: kimi_linear, has_image_encoder: false, engine_version: {below: "0.12"}}
    key: engine_version
    warning: is <engine_version>, whose release on PyPI cannot load this model
    remedy: Use vLLM 0.12 or later.
  - when: {model_type: mimo_v2_flash, engine_version: {below: "0.14"}}
    key: engine_version
    warning: is <engine_version>, whose release on PyPI cannot load this model
    remedy: Use vLLM 0.14 or later.
  - when: {model_type: [glm_moe_dsa, step3p5], engine_version: {below: "0.16"}}
    key: engine_version
    warning: is <engine_version>, whose release on PyPI cannot load this model
    remedy: Use vLLM 0.16 or later.
  - when: {has_compressed_attention: true, engine_version: {below: "0.20"}}
    key: engine_version
    warning: is <engine_version>, whose release on PyPI cannot load this model
    remedy: Use vLLM 0.20 or later.
  - when: {has_sparse_attention: true, has_latent_attention: false, engine_version: {below: "0.24"}}
    key: engine_version
    warning: is <engine_version>, whose release on PyPI cannot load this model
    remedy: Use vLLM 0.24 or later.
  - when: {model_type: kimi_linear, has_image_encoder: true, engine_version: {below: "0.27"}}
    key: engine_version
    warning: is <engine_version>, whose release on PyPI cannot load this model
    remedy: Use vLLM 0.27 or later.
