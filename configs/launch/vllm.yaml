# The flags of vLLM 0.10 to 0.36, read from its argument parser. docs/launch.md explains the keys.
programs: [vllm serve, vllm.entrypoints.openai.api_server, dynamo.vllm]
command: vllm serve
images: "*vllm/vllm-openai*:*"
images_that_serve: "*vllm/vllm-openai*"
takes_abbreviations: true
short_names: {cc: compilation-config, o: compilation-config, sc: speculative-config, ac: attention-config}
facts: {drafts_need_no_method: true}

flags:
  - {flag: config, holds: file}
  - {flag: tensor-parallel-size tp, fact: tensor_parallel_size, when: {}}
  - {flag: pipeline-parallel-size pp, fact: pipeline_parallel_size, when: {pipeline_parallel_size: {from: 2}}}
  - {flag: data-parallel-size dp, fact: data_parallel_size, when: {data_parallel_size: {from: 2}}}
  - {flag: enable-expert-parallel ep, is: true, sets: {enable_expert_parallel: true}, when: {}}
  - {flag: all2all-backend, is: alltoall_batched moonep passthrough, unmodelled: true}
  - {flag: all2all-backend, fact: all2all_backend, when: {exchanges_tokens: true, engine_version: {from: "0.12"}}}
  - {flag: $VLLM_ALL2ALL_BACKEND, fact: all2all_backend, when: {exchanges_tokens: true, engine_version: {below: "0.12"}}}
  - {flag: $VLLM_ROCM_USE_AITER, is: 1 true, when: {vendor: amd}}
  - {flag: enable-eplb, fact: enable_eplb, when: {enable_eplb: true}}
  - flag: eplb-config.num_redundant_experts num-redundant-experts
    fact: num_redundant_experts
    when: {num_redundant_experts: {from: 1}}
  - {flag: enable-dbo, fact: enable_dbo, when: {enable_dbo: true}}
  - {flag: api-server-count asc, fact: api_server_count, when: {api_server_count: {from: 2}}}
  - {flag: api-server-count, fact: api_server_count, when: {data_parallel_size: {from: 2}}}
  - {flag: $VLLM_USE_FLASHINFER_SAMPLER, is: 1, sets: {use_flashinfer_sampler: true}, when: {}}
  - {flag: $VLLM_USE_FLASHINFER_SAMPLER, is: 0, sets: {use_flashinfer_sampler: false}}
  - {flag: dtype, fact: dtype, when: {changes_dtype: true}}
  - {flag: quantization, is: fp8, fact: quantization, when: {quantizes_on_load: true}}
  - {flag: kv-cache-dtype, is: fp8, fact: kv_cache_dtype, when: {kv_cache_dtype: fp8}}
  - {flag: kv-cache-dtype, is: bfloat16, fact: kv_cache_dtype, when: {kv_cache_dtype: bfloat16, engine_version: {from: "0.11"}}}
  - {flag: kv-cache-dtype, is: float16, fact: kv_cache_dtype, when: {kv_cache_dtype: float16, engine_version: {from: "0.18"}}}
  - {flag: max-model-len, is: auto -1, unmodelled: true}
  - {flag: max-model-len, fact: max_model_len, when: {}}
  - {flag: max-num-seqs, fact: max_num_seqs, when: {}}
  - {flag: max-num-batched-tokens, fact: max_num_batched_tokens, when: {}}
  - {flag: gpu-memory-utilization device-memory-utilization, fact: gpu_memory_utilization, when: {}}
  # With linear attention, vLLM enlarges the blocks itself.
  - {flag: block-size, fact: block_size, when: {block_size: {not: 16}, has_linear_attention: false, engine_version: {below: "0.34"}}}
  - {flag: block-size, fact: block_size, when: {block_size: {not: 64}, has_linear_attention: false, engine_version: {from: "0.34"}}}
  - {flag: num-gpu-blocks-override, fact: num_gpu_blocks_override, when: {}}
  - {flag: enable-prefix-caching, fact: enable_prefix_caching, when: {}}
  - {flag: enable-chunked-prefill, fact: enable_chunked_prefill, when: {enable_chunked_prefill: false}}
  - flag: long-prefill-token-threshold
    fact: long_prefill_token_threshold
    when: {long_prefill_token_threshold: {from: 1}}
  - {flag: async-scheduling, is: true false, fact: async_scheduling, when: {}}
  - {flag: stream-interval, fact: stream_interval, when: {stream_interval: {from: 2}}}
  - {flag: enforce-eager, fact: enforce_eager, when: {enforce_eager: true}}
  - {flag: compilation-config.cudagraph-mode, is: none, sets: {enforce_eager: true}}
  - {flag: o0, is: true, sets: {enforce_eager: true}}
  - {flag: optimization-level compilation-config, is: 0, sets: {enforce_eager: true}}
  - flag: max-cudagraph-capture-size compilation-config.max-cudagraph-capture-size
    fact: max_cudagraph_capture_size
    when: {max_cudagraph_capture_size: {from: 1}, engine_version: {from: "0.12"}}
  - flag: cuda-graph-sizes cudagraph-capture-sizes compilation-config.cudagraph-capture-sizes
    fact: max_cudagraph_capture_size
    largest: true
    when: {max_cudagraph_capture_size: {from: 1}, engine_version: {below: "0.12"}}
  # 0.10 has a name for each model's MTP, and finds it by itself.
  - flag: speculative-config.method spec-method
    is: mtp *_mtp
    sets: {draft_method: mtp}
    when: {engine_version: {from: "0.11"}}
  - {flag: speculative-config.method spec-method, is: eagle eagle3 draft_model, fact: draft_method, when: {draft_method: {not: mtp}}}
  - {flag: speculative-config.method spec-method, is: dflash dspark dfly medusa, sets: {draft_method: layer}, unmodelled: true}
  - {flag: speculative-config.model spec-model, fact: draft_model, when: {}}
  - {flag: speculative-config.num_speculative_tokens spec-tokens, fact: draft_tokens, when: {draft_tokens: {from: 1}}}
  - {flag: speculative-config.synthetic-acceptance-length, fact: acceptance_length}
  # --kv-offloading-size works from 0.14, and would take the place of any other connector.
  - {flag: kv-offloading-size, fact: kv_offloading_size, when: {role: "", engine_version: {from: "0.14"}}}
  - flag: kv-transfer-config.kv_connector
    is: MultiConnector
    when: {role: {not: ""}, kv_offloading_size: {not: ""}}
  - {flag: kv-transfer-config.kv_connector, is: NixlConnector, sets: {moves_kv: true}, when: {role: {not: ""}}}
  - flag: kv-transfer-config.kv_connector
    is: OffloadingConnector
    sets: {has_cpu_tier: true}
    when: {kv_offloading_size: {not: ""}, engine_version: {below: "0.14"}}
  - {flag: kv-transfer-config.kv_role, is: kv_producer, sets: {role: prefill}, when: {}}
  - {flag: kv-transfer-config.kv_role, is: kv_consumer, sets: {role: decode}, when: {}}
  - {flag: kv-transfer-config.kv_role, is: kv_both, when: {has_kv_connector: true, engine_version: {below: "0.14"}}}
  - flag: kv-transfer-config.kv_connector_extra_config.num_cpu_blocks
    writes: <cpu_blocks>
    when: {role: "", kv_offloading_size: {not: ""}, engine_version: {below: "0.14"}}
  - flag: kv-transfer-config.kv_connector_extra_config.connectors
    writes: >-
      [{kv_connector: NixlConnector, kv_role: kv_both},
      {kv_connector: OffloadingConnector, kv_role: kv_both, kv_connector_extra_config: {cpu_bytes_to_use: <offloading_bytes>}}]
    when: {role: {not: ""}, kv_offloading_size: {not: ""}, engine_version: {from: "0.14"}}
  - flag: kv-transfer-config.kv_connector_extra_config.connectors
    writes: >-
      [{kv_connector: NixlConnector, kv_role: kv_both},
      {kv_connector: OffloadingConnector, kv_role: kv_both, kv_connector_extra_config: {num_cpu_blocks: <cpu_blocks>}}]
    when: {role: {not: ""}, kv_offloading_size: {not: ""}}
  - {flag: $ORRERY_KV_OFFLOADING_SIZE, fact: kv_offloading_size, when: {engine_version: {below: "0.14"}}}
  - {flag: disable-hybrid-kv-cache-manager, is: true, sets: {keeps_every_token: true}, when: {has_kv_connector: true, engine_version: {below: "0.22"}}}
  - {flag: $VLLM_SSM_CONV_STATE_LAYOUT, is: DS, when: {has_linear_attention: true, role: {not: ""}}}
  - {flag: runner task, is: auto generate}
  - {flag: convert, is: auto none}
  - {flag: scheduling-policy, is: fcfs priority, fact: scheduling_policy, when: {scheduling_policy: priority}}
  - {flag: enable-lora, fact: enable_lora, when: {enable_lora: true}}
  - {flag: max-loras, fact: max_loras, when: {enable_lora: true}}
  - {flag: max-lora-rank, fact: max_lora_rank, when: {enable_lora: true}}
  - {flag: max-cpu-loras, fact: max_cpu_loras, when: {enable_lora: true, max_cpu_loras: {not: ""}}}

notes:
  - when: {enable_lora: true}
    note: Add the adapters, with --lora-modules.
  - when: {draft_method: [eagle, eagle3, draft_model], draft_model: ""}
    note: Add the drafter to --speculative-config, as "model".
  - when: {has_kv_connector: true, has_window_attention: true, engine_version: {below: "0.22"}}
    note: With a KV connector, this release keeps every token in the window layers, and so did the plan.
  - when: {spans_nodes: true, engine_version: {from: "0.12"}}
    note: "A replica spans nodes: add --nnodes, --node-rank and an address."
  - when: {spans_nodes: true, engine_version: {below: "0.12"}, data_parallel_size: 1}
    note: "A replica spans nodes: start Ray on them, and add --distributed-executor-backend ray."
  - when: {spans_nodes: true, engine_version: {below: "0.12"}, data_parallel_size: {from: 2}}
    note: "A replica spans nodes: add --data-parallel-size-local and --data-parallel-address."

passed_over: >-
  code-revision tokenizer-revision config-format allow-deprecated-quantization ignore-patterns
  safetensors-* shuffle-safetensors-files use-tqdm-on-load release-weight-page-cache
  pt-load-map-location max-parallel-loading-workers model-share-config weight-transfer-config
  sleep-* enable-cumem-allocator enable-nccl-comm-suspend enable-ep-weight-filter swap-space

  max-logprobs logprobs-mode return-sampling-mask enable-return-routed-experts enable-trace-replay
  enable-prompt-embeds enable-prompt-token-ids override-generation-config masked-token-ids
  logits-processor-pattern io-processor-plugin pooler-config override-pooler-config aux-output-config
  enable-reasoning use-v2-block-manager worker-use-ray
  structured-outputs-config reasoning-config reasoning-parser-plugin reasoning-effort-map
  chat-template-content-format response-role return-tokens-as-token-ids enable-auto-tool-choice
  tool-parser-plugin tool-strict-level cohere-* anthropic-* tokens-only fingerprint-*
  max-tokenize-tokens enable-scale-out prefix-caching-hash-algo

  uds root-path allow-credentials h11-* sse-keep-alive-interval enable-request-id-headers
  disable-fastapi-docs enable-offline-docs enable-tokenizer-info-endpoint endpoint-plugin-stop-timeout
  enable-force-include-usage enable-prompt-tokens-details disable-frontend-multiprocessing
  enable-flash-late-interaction shutdown-timeout fail-on-environ-validation watchdog-config

  logging-config disable-log-* enable-log-* max-log-len uvicorn-log-level
  disable-access-log-for-endpoints aggregate-engine-logging enable-logging-iteration-details
  show-hidden-metrics-for-version collect-detailed-traces per-request-spec-decode-metrics
  kv-cache-metrics kv-cache-metrics-sample custom-histogram-buckets cudagraph-metrics jit-monitor-*
  enable-per-request-metrics enable-server-load-tracking profiler-config ray-workers-use-nsight
  ec-events-config eplb-log-balancedness

  distributed-executor-backend master-addr master-port n r headless headless-client-handshake-address
  distributed-timeout-seconds cpu-distributed-timeout-seconds all2all-timeout-seconds device-ids
  data-parallel-rank dpn data-parallel-start-rank dpr data-parallel-size-local dpl
  data-parallel-address dpa data-parallel-rpc-port dpp data-parallel-backend dpb
  data-parallel-coordinator-startup-timeout-seconds data-parallel-supervisor-port dp-supervisor-*
  worker-extension-cls enable-fault-tolerance fault-tolerance-config elastic-ep-max-dp-size

  limit-mm-per-prompt enable-mm-embeds interleave-mm-strings skip-mm-profiling video-pruning-method
  trust-request-mm-kwargs disable-chunked-mm-input disable-mm-preprocessor-cache encoder-cache-size
  enable-multimodal-encoder-data-parallel default-mm-loras

  lora-modules max-lora-cls-labels enable-tower-connector-lora enable-mixed-moe-lora-format

unmodelled: >-
  compilation-config o1 o2 o3 optimization-level performance-mode attention-config kernel-config
  additional-config speculative-config quantization-config ir-op-priority enable-flashinfer-autotune
  monokernel linear-backend sparse-indexer-topk-backend gdn-prefill-backend kda-prefill-backend
  kda-decode-backend mamba-ssu-algorithm mamba-prefill-backend use-replayssm replayssm-buffer-len
  disable-cascade-attn enable-bf16x3-router-gemm override-attention-dtype calculate-kv-scales
  use-fp64-gumbel enable-batch-sharded-sampling enable-hc-sp enable-shm-tensor-arena logits-processors
  max-seq-len-to-capture disable-async-output-proc rope-theta renderer-num-workers numa-bind
  numa-bind-nodes numa-bind-cpus cp-kv-cache-interleave-size

  dbo-* ubatch-size dp-sync-interval disable-nccl-for-dp-synchronization expert-placement-strategy
  eplb-window-size eplb-step-interval enable-elastic-ep data-parallel-hybrid-lb dph
  data-parallel-external-lb dpe data-parallel-multi-port-external-lb dpm

  mamba-cache-dtype mamba-ssm-cache-dtype mamba-cache-mode mamba-block-size prefix-match-unit
  enable-mamba-shared-prefix-checkpoint prefix-cache-retention-interval enable-extensible-kv-cache
  kv-cache-dtype-skip-layers kv-sharing-fast-prefill swa-bounded-replay kv-offloading-backend

  max-expert-lora-rank lora-dtype lora-split-k-reduction lora-target-modules lora-extra-vocab-size
  fully-sharded-loras enable-lora-bias enable-lora-embedding-modules specialize-active-lora
  enable-moe-shared-loras

  scheduler-reserve-full-isl watermark async-scheduling-depth preemption-mode
  num-lookahead-slots max-num-partial-prefills max-long-partial-prefills pp-microbatch-min-tokens
  long-prefill-token-threshold-adaptive max-num-inflight-kv-loads max-async-kv-loads-per-step

refused:
  a task other than generating text: omni runner task convert diffusion-config dc mm-encoder-only
  a server apart for images: ec-transfer-config ec-manager-config
  drafts with no model: speculative-config.method spec-method
  a KV cache sized in bytes, in place of num_gpu_blocks_override: kv-cache-memory-bytes
  a model other than its config.json: disable-sliding-window model-class-overrides
  code of your own: worker-cls scheduler-cls
  a bound on the queue: max-num-queued-reqs max-num-queued-tokens
  another way to schedule: >-
    max-num-scheduled-tokens max-num-active-seqs prefill-schedule-interval enable-prefill-hold
    prefill-hold-* cache-aware-admission-*
