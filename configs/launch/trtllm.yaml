# The flags of trtllm-serve, and the keys of its YAML file, read from TensorRT-LLM's source.
# docs/launch.md explains the keys.
programs: [trtllm-serve serve, trtllm-serve, dynamo.trtllm]
command: trtllm-serve
images: "*tensorrt-llm/release:*"
file_wins_before: "1.3"
options_file: extra_llm_api_options
facts: {delay_steps: 50, rank_wait_steps: 10}

flags:
  - {flag: extra_llm_api_options config extra-engine-args, holds: file}
  - {flag: set override-engine-args, holds: options}
  # With attention ranks, each of the GPUs that tp_size counts is a rank.
  - {flag: tp_size tensor_parallel_size, fact: expert_group_size, when: {}}
  - {flag: enable_attention_dp, is: true, sets: {rank_per_gpu: true}, in_file: true, when: {}}
  - {flag: enable_attention_dp, is: false, sets: {rank_per_gpu: false}}
  - {flag: pp_size pipeline_parallel_size, fact: pipeline_parallel_size, when: {pipeline_parallel_size: {from: 2}}}
  - {flag: ep_size moe_expert_parallel_size moe_tensor_parallel_size, is: -1}
  - {flag: ep_size moe_expert_parallel_size expert-parallel-size, fact: expert_sets, when: {enable_expert_parallel: true}}
  - {flag: moe_tensor_parallel_size, fact: expert_slices}
  - {flag: max_batch_size, fact: max_num_seqs, when: {}}
  - {flag: max_num_tokens, fact: max_num_batched_tokens, when: {}}
  - {flag: max_seq_len, fact: max_model_len, when: {}}
  - {flag: num_serve_frontends, fact: api_server_count, when: {api_server_count: {from: 2}}}
  - flag: kv_cache_config.free_gpu_memory_fraction free_gpu_memory_fraction kv_cache_free_gpu_memory_fraction
    fact: kv_cache_free_gpu_memory_fraction
    when: {}
  - {flag: kv_cache_config.dtype, is: auto fp8 bfloat16 float16, fact: kv_cache_dtype, when: {kv_cache_dtype: {not: auto}}}
  - {flag: kv_cache_config.enable_block_reuse, fact: enable_prefix_caching, when: {}}
  - {flag: kv_cache_config.tokens_per_block kv-block-size, fact: block_size, when: {}}
  - {flag: kv_cache_config.max_tokens, fact: max_total_tokens, when: {}}
  - {flag: kv_cache_config.max_tokens, fact: override_tokens, when: {override_tokens: {from: 1}}}
  - {flag: kv_cache_config.host_cache_size, is: 0}
  - {flag: kv_cache_config.host_cache_size, fact: offloading_bytes_per_gpu, when: {kv_offloading_size: {not: ""}}}
  - {flag: dtype, fact: dtype, in_file: true, when: {changes_dtype: true}}
  - {flag: $ORRERY_QUANTIZATION, fact: quantization, when: {quantizes_on_load: true}}
  - {flag: enable_chunked_prefill, fact: enable_chunked_prefill, in_file: true, when: {enable_chunked_prefill: true}}
  - {flag: disable_overlap_scheduler, is: true, sets: {async_scheduling: false}, in_file: true, when: {}}
  - {flag: disable_overlap_scheduler, is: false, sets: {async_scheduling: true}, in_file: true, when: {pipeline_parallel_size: {from: 2}}}
  - {flag: stream_interval, fact: stream_interval, in_file: true, when: {stream_interval: {from: 2}}}
  - {flag: scheduler_config.capacity_scheduler_policy, is: GUARANTEED_NO_EVICT, sets: {capacity_scheduler_policy: guaranteed_no_evict}}
  - {flag: scheduler_config.capacity_scheduler_policy, is: MAX_UTILIZATION, sets: {capacity_scheduler_policy: max_utilization}, when: {}}
  - {flag: scheduler_config.capacity_scheduler_policy, is: STATIC_BATCH, sets: {capacity_scheduler_policy: static_batch}, when: {}}
  - {flag: batch_wait_timeout_iters, fact: batch_wait_steps, in_file: true, when: {batch_wait_steps: {from: 1}, prefill_delay_steps: 0}}
  - {flag: batch_wait_max_tokens_ratio, fact: batch_wait_max_tokens_ratio, in_file: true, when: {batch_wait_max_tokens_ratio: {not: 0}}}
  - {flag: attention_dp_config.enable_balance, is: true, sets: {delays_prefill: true}, when: {prefill_delay_steps: {from: 1}}}
  - {flag: attention_dp_config.timeout_iters, fact: delay_steps, when: {prefill_delay_steps: {from: 1}}}
  - {flag: attention_dp_config.batching_wait_iters, fact: rank_wait_steps, when: {prefill_delay_steps: {from: 1}}}
  - {flag: cuda_graph_config, is: "null", sets: {enforce_eager: true}, in_file: true, when: {}}
  # Without padding, only a batch of one of the captured sizes gets a graph.
  - {flag: cuda_graph_config.enable_padding, is: true, when: {enforce_eager: false}}
  - {flag: cuda_graph_config.max_batch_size, is: 0}
  - {flag: cuda_graph_config.max_batch_size, fact: graph_seqs, when: {enforce_eager: false, max_cudagraph_capture_size: {from: 1}}}
  - {flag: cuda_graph_config.batch_sizes, fact: graph_seqs, largest: true}
  - {flag: moe_config.load_balancer.num_slots, fact: expert_slots, when: {num_redundant_experts: {from: 1}}}
  - {flag: moe_config.load_balancer.num_slots, fact: expert_slots, when: {enable_eplb: true}}
  - {flag: moe_config.load_balancer.layer_updates_per_iter, is: 0}
  - {flag: moe_config.load_balancer.layer_updates_per_iter, is: 1 *, sets: {enable_eplb: true}, when: {}}
  - {flag: &exchange $TRTLLM_FORCE_COMM_METHOD $TRTLLM_FORCE_ALLTOALL_METHOD, is: DEEPEP, sets: {all2all_backend: deepep_high_throughput}, when: &exchanges {exchanges_tokens: true}}
  - {flag: *exchange, is: DEEPEPLOWLATENCY, sets: {all2all_backend: deepep_low_latency}, when: *exchanges}
  - {flag: *exchange, is: NVLINK_ONE_SIDED NVLinkOneSided, sets: {all2all_backend: flashinfer_nvlink_one_sided}, when: *exchanges}
  - {flag: *exchange, is: NVLINK_TWO_SIDED NVLinkTwoSided MNNVL, sets: {all2all_backend: flashinfer_nvlink_two_sided}, when: *exchanges}
  - {flag: *exchange, is: ALLGATHER NotEnabled, sets: {all2all_backend: allgather_reducescatter}, when: *exchanges}
  - {flag: speculative_config.decoding_type, is: MTP, sets: {draft_method: mtp}, when: {}}
  - {flag: speculative_config.decoding_type, is: Eagle Eagle3, sets: {draft_method: eagle3}}
  - {flag: speculative_config.decoding_type, is: Eagle, when: {draft_method: [eagle, eagle3]}}
  - {flag: speculative_config.decoding_type, is: DraftTarget, sets: {draft_method: draft_model}, when: {}}
  - {flag: speculative_config.decoding_type, is: DFlash DSpark PARD, sets: {draft_method: layer}, unmodelled: true}
  - {flag: speculative_config.num_nextn_predict_layers, fact: draft_tokens, when: {draft_method: mtp, engine_version: {below: "1.3"}}}
  - {flag: speculative_config.max_draft_len, fact: draft_tokens, when: {draft_method: mtp, engine_version: {from: "1.3"}}}
  - {flag: speculative_config.max_draft_len, fact: draft_tokens, when: {draft_method: [eagle, eagle3, draft_model]}}
  - {flag: speculative_config.speculative_model_dir speculative_config.speculative_model, fact: draft_model, when: {}}
  - {flag: cache_transceiver_config.backend, is: DEFAULT *, sets: {moves_kv: true}, when: {role: {not: ""}}}
  - {flag: server_role, is: context, sets: {role: prefill}}
  - {flag: server_role, is: generation, sets: {role: decode}}
  - {flag: $ORRERY_ROLE, fact: role, when: {}}
  - {flag: backend, is: pytorch}
  - {flag: max_beam_width moe_cluster_parallel_size cluster_size, is: 1}
  - {flag: allreduce_strategy, is: auto}

notes:
  - {when: {quantizes_on_load: true}, note: TensorRT-LLM does not quantise as it loads. Give it an FP8 checkpoint.}
  - {when: {draft_method: [eagle, eagle3, draft_model], draft_model: ""}, note: Add the drafter to speculative_config as speculative_model_dir.}
  - {when: {spans_nodes: true}, note: "A replica spans nodes: start it on all of them through trtllm-llmapi-launch."}

passed_over: >-
  custom_tokenizer custom_module_dirs post_processor_hook postprocess_tokenizer_dir hf_revision
  tokenizer_revision tool_parser allow_request_chat_template checkpoint_format checkpoint_loader
  metadata_server_config_file disagg_cluster_uri disagg_cluster report_addr telemetry telemetry_config
  grpc-protocol openengine-enable-load-metrics orchestrator_type ray_* sleep_config
  fail_fast_on_attention_window_too_large num_input_processor_workers num_media_load_workers
  multimodal_config max_input_len print_iter_log enable_iter_perf_stats enable_iter_req_stats
  iter_stats_max_iterations request_stats_max_iterations max_stats_len return_perf_metrics
  perf_metrics_max_requests enable_energy_metrics layer_wise_benchmarks_config
  kv_cache_config.event_buffer_max_size cache_transceiver_config.*timeout*
  peft_cache_config
  max-file-size-mb mx_config gms_config prometheus_metrics_config iter_perf_stats_interval
  kv_cache_config.iteration_stats_interval encoder_* enable_resource_governor

unmodelled: >-
  moe_config moe_config.backend moe_config.use_low_precision_moe_combine nvfp4_gemm_config attn_backend
  allreduce_strategy cuda_graph_config cuda_graph_config.enable_padding torch_compile_config
  enable_autotuner enable_min_latency force_dynamic_quantization use_cute_dsl_* enable_locality_domains
  enable_lm_head_tp_in_adp sampler_* disable_flashinfer_sampling gather_generation_logits
  sparse_attention_config speculative_config attention_dp_config scheduler_config kv_cache_config
  cache_transceiver_config num_postprocess_workers garbage_collection_gen0_threshold
  enable_speculative_beam_history_d2h enable_early_first_token_response disable_mm_encoder
  enable_low_latency_host_dispatch replicate_embedding prefill_cuda_graph_* prefill_capture_*
  batch_wait_timeout_ms pp_partition env_overrides conversation-affinity* $ENABLE_CONFIGURABLE_MOE

refused:
  LoRA adapters on this engine: enable-lora lora-paths lora-config
  a backend other than PyTorch: backend build_config
  a task other than generating text: mm_encoder_only encode_only enable_visual_gen visual_gen_args server_role
  beam search: max_beam_width
  drafts of another kind: speculative_config.decoding_type decoding_config
  a KV cache of another type: kv_cache_config.dtype kv_cache_compression_config
  a KV cache sized in bytes, in place of max_total_tokens: kv_cache_config.max_gpu_total_bytes
  a KV store other than a CPU tier: kv_connector_config
  context parallelism: cp_config
  copies of all experts, or fetched ones: moe_cluster_parallel_size cluster_size dwdp_config
  a model other than its config.json: model_kwargs
  another way to schedule: agent_percentage agent_types reorder_policy_config
