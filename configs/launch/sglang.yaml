# The flags of SGLang 0.5 and 1.0, read from its argument parser. docs/launch.md explains the keys.
programs: [sglang.launch_server, sglang serve, sglang_router.launch_server, dynamo.sglang]
command: python3 -m sglang.launch_server --model-path
images: "*lmsysorg/sglang*:*"
takes_abbreviations: true
facts: {default_draft_tokens: 3, delay_steps: 30}
facts_before: {"1.0": {max_prefill_tokens: 16384}}

flags:
  - {flag: config, holds: file}
  # Under data-parallel attention, SGLang counts GPUs, seats and the chunk over all the ranks.
  - {flag: tp-size tensor-parallel-size tp, fact: expert_group_size, when: {has_experts: true}}
  - {flag: tp-size, fact: tensor_parallel_size, when: {}}
  - {flag: max-running-requests, fact: seqs_of_all_ranks, when: {has_experts: true}}
  - {flag: max-running-requests, fact: max_num_seqs, when: {}}
  - {flag: chunked-prefill-size, is: -1, sets: {enable_chunked_prefill: false}, when: {}}
  - {flag: chunked-prefill-size, fact: batched_tokens_of_all_ranks, when: {has_experts: true}}
  - {flag: chunked-prefill-size, fact: max_num_batched_tokens, when: {}}
  - {flag: $ORRERY_MAX_NUM_BATCHED_TOKENS, fact: max_num_batched_tokens, when: {enable_chunked_prefill: false}}
  - flag: attn-dp-size attention-data-parallel-size
    fact: attention_ranks
    when: {data_parallel_size: {from: 2}, has_experts: true, engine_version: {from: "1.0"}}
  - flag: enable-dp-attention
    is: true
    sets: {dp_attention: true}
    when: &ranks_before_1_0 {data_parallel_size: {from: 2}, has_experts: true, engine_version: {below: "1.0"}}
  - {flag: dp-size data-parallel-size dp, fact: server_ranks, when: *ranks_before_1_0}
  - {flag: dp-size, fact: server_ranks, when: {data_parallel_size: {from: 2}, has_experts: false}}
  # As priced, each rank has its own head and dense MLPs.
  - {flag: enable-dp-lm-head, is: true, when: {data_parallel_size: {from: 2}, has_experts: true}}
  - {flag: moe-dense-tp-size, is: 1, when: {data_parallel_size: {from: 2}, has_experts: true, has_dense_mlp: true}}
  - {flag: load-balance-method, is: round_robin follow_bootstrap_room, sets: {load_balance_method: round_robin}, when: {data_parallel_size: {from: 2}}}
  - {flag: load-balance-method, is: total_requests shortest_queue, sets: {load_balance_method: least_requests}, when: {}}
  - {flag: load-balance-method, is: total_tokens minimum_tokens, sets: {load_balance_method: least_tokens}, when: {}}
  - {flag: load-balance-method, is: auto}
  - {flag: pp-size pipeline-parallel-size pp, fact: pipeline_parallel_size, when: {pipeline_parallel_size: {from: 2}}}
  - {flag: ep-size expert-parallel-size ep, fact: expert_sets, when: {enable_expert_parallel: true}}
  - {flag: enable-ep-moe, is: true, sets: {exchange_takes_group: true}}
  - {flag: enable-eplb, fact: enable_eplb, when: {enable_eplb: true}}
  - {flag: ep-num-redundant-experts, fact: num_redundant_experts, when: {num_redundant_experts: {from: 1}}}
  - {flag: ep-num-redundant-experts, fact: spare_expert_slots, when: {enable_expert_parallel: true, spare_expert_slots: {from: 1}}}
  - {flag: enable-two-batch-overlap, fact: enable_dbo, when: {enable_dbo: true}}
  - {flag: moe-a2a-backend, is: none, sets: {all2all_backend: allgather_reducescatter}}
  - {flag: moe-a2a-backend, is: deepep, sets: {all2all_backend: deepep_auto, exchange_takes_group: true}, when: &whole_experts {enable_expert_parallel: true}}
  - {flag: moe-a2a-backend, is: mori, sets: {all2all_backend: mori, exchange_takes_group: true}, when: *whole_experts}
  - {flag: moe-a2a-backend, is: deepep_v2, sets: {all2all_backend: deepep_v2, exchange_takes_group: true}, when: *whole_experts}
  - {flag: moe-a2a-backend, is: mooncake, sets: {all2all_backend: mooncake_ep, exchange_takes_group: true}, when: *whole_experts}
  - {flag: moe-a2a-backend, is: nixl, sets: {all2all_backend: nixl_ep, exchange_takes_group: true}, when: *whole_experts}
  - {flag: moe-a2a-backend, is: pplx, sets: {all2all_backend: pplx, exchange_takes_group: true}, when: *whole_experts}
  - flag: moe-a2a-backend
    is: flashinfer_nvlink_one_sided
    sets: &one_sided {all2all_backend: flashinfer_nvlink_one_sided, exchange_takes_group: true}
    when: {enable_expert_parallel: true, engine_version: {from: "1.0"}}
  - {flag: moe-a2a-backend, is: flashinfer, sets: *one_sided, when: *whole_experts}
  - {flag: moe-a2a-backend, is: "*megamoe", sets: *one_sided, unmodelled: true}
  - {flag: enable-deepep-moe, is: true, sets: {all2all_backend: deepep_auto, exchange_takes_group: true}}
  - {flag: moe-a2a-backend, is: deepep, when: {enable_expert_parallel: true, all2all_backend: [deepep_high_throughput, deepep_low_latency]}}
  - {flag: moe-a2a-backend, is: mori, when: {enable_expert_parallel: true, all2all_backend: [mori_high_throughput, mori_low_latency]}}
  - {flag: deepep-mode, is: normal, sets: {exchange_mode: high_throughput}, when: {all2all_backend: [deepep_high_throughput, mori_high_throughput]}}
  - {flag: deepep-mode, is: low_latency, sets: {exchange_mode: low_latency}, when: {all2all_backend: [deepep_low_latency, mori_low_latency]}}
  - {flag: deepep-mode, is: auto}
  # The buffers must hold the largest step, and by default DeepEP's hold 128 tokens and MoRI's 4,096.
  - flag: $SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK
    writes: 1024
    when: &over_deepep_limit {exchanges_tokens: true, all2all_backend: [deepep_auto, deepep_low_latency], role: {not: prefill}, decode_tokens: {from: 1025}}
  - flag: $SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK
    writes: <decode_tokens>
    when: {exchanges_tokens: true, all2all_backend: [deepep_auto, deepep_low_latency], role: {not: prefill}, decode_tokens: {from: 129}}
  - flag: $SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK
    writes: <max_num_batched_tokens>
    when: {all2all_backend: [mori, mori_high_throughput, mori_low_latency], max_num_batched_tokens: {from: 4097}}
  - {flag: dtype, fact: dtype, when: {changes_dtype: true}}
  - {flag: quantization, is: fp8, fact: quantization, when: {quantizes_on_load: true}}
  - {flag: kv-cache-dtype, is: fp8_e4m3, sets: {kv_cache_dtype: fp8}, when: {}}
  - {flag: kv-cache-dtype, is: bfloat16, sets: {kv_cache_dtype: bfloat16}, when: {}}
  - {flag: context-length, fact: max_model_len, when: {}}
  - {flag: max-prefill-tokens, fact: max_prefill_tokens, when: {max_prefill_tokens: {from: 1}}}
  - {flag: max-prefill-tokens, fact: max_num_batched_tokens, when: {}}
  - {flag: mem-fraction-static, fact: gpu_memory_utilization, when: {}}
  - {flag: page-size, fact: block_size, when: {}}
  - {flag: max-total-tokens, fact: max_total_tokens, when: {}}
  - {flag: max-total-tokens, fact: override_tokens, when: {override_tokens: {from: 1}}}
  - {flag: disable-radix-cache, is: true, sets: {enable_prefix_caching: false}, when: {}}
  - {flag: disable-overlap-schedule, is: true, sets: {async_scheduling: false}, when: {}}
  - {flag: enable-mixed-chunk, fact: enable_mixed_chunk, when: {enable_mixed_chunk: true}}
  - {flag: enable-priority-scheduling, is: true, sets: {scheduling_policy: priority}, when: {}}
  # This says only how clients write their priorities. In Orrery's traffic, lower always goes first.
  - {flag: schedule-low-priority-values-first, is: true, when: {scheduling_policy: priority}}
  - {flag: priority-scheduling-preemption-threshold, fact: priority_preemption_threshold, when: {priority_preemption_threshold: {from: 0}}}
  # No two priorities differ by more than this.
  - {flag: disable-priority-preemption, is: true, sets: {priority_preemption_threshold: 4294967296}}
  - {flag: tokenizer-worker-num, fact: api_server_count, when: {api_server_count: {from: 2}}}
  - {flag: stream-interval, fact: stream_interval, when: {stream_interval: {from: 2}}}
  - {flag: scheduler-recv-interval, fact: scheduler_recv_interval, when: {scheduler_recv_interval: {from: 2}}}
  - {flag: num-reserved-decode-tokens, fact: num_reserved_decode_tokens, when: {num_reserved_decode_tokens: {not: 512}}}
  - {flag: enable-prefill-delayer, is: true, sets: {delays_prefill: true}, when: {prefill_delay_steps: {from: 1}}}
  - {flag: prefill-delayer-max-delay-passes, fact: delay_steps, when: {prefill_delay_steps: {from: 1}}}
  - {flag: disable-cuda-graph, is: true, sets: {enforce_eager: true}, when: {engine_version: {below: "1.0"}}}
  - {flag: disable-decode-cuda-graph, is: true, sets: {enforce_eager: true}, when: {engine_version: {from: "1.0"}}}
  - {flag: disable-prefill-cuda-graph, is: true, when: {enforce_eager: true, engine_version: {from: "1.0"}}}
  - {flag: cuda-graph-max-bs, fact: graph_seqs, when: {max_cudagraph_capture_size: {from: 1}, engine_version: {below: "1.0"}}}
  - {flag: cuda-graph-max-bs-decode, fact: graph_seqs, when: {max_cudagraph_capture_size: {from: 1}, engine_version: {from: "1.0"}}}
  - {flag: cuda-graph-bs cuda-graph-bs-decode, fact: graph_seqs, largest: true}
  - {flag: enable-hierarchical-cache enable-hicache, is: true, sets: {has_cpu_tier: true}, when: {kv_offloading_size: {not: ""}}}
  - {flag: hicache-size, is: 0}
  - {flag: hicache-size, fact: offloading_gb_per_gpu, when: {kv_offloading_size: {not: ""}}}
  - {flag: $ORRERY_KV_OFFLOADING_SIZE, fact: kv_offloading_size, when: {}}
  - {flag: speculative-algorithm, is: NEXTN, sets: {draft_method: mtp}, when: {}}
  - {flag: speculative-algorithm, is: EAGLE3, sets: {draft_method: eagle3}, when: {}}
  - {flag: speculative-algorithm, is: STANDALONE, sets: {draft_method: draft_model}, when: {}}
  - {flag: speculative-algorithm, is: EAGLE, sets: {draft_method: layer}}
  - {flag: speculative-algorithm, is: EAGLE, when: {draft_method: eagle}}
  - {flag: speculative-algorithm, is: DFLASH DSPARK DFLY, sets: {draft_method: layer}, unmodelled: true}
  - {flag: speculative-draft-model-path speculative-draft-model, fact: draft_model, when: {}}
  - {flag: speculative-eagle-topk, is: 1, when: {draft_tokens: {from: 1}}}
  - {flag: speculative-num-steps, fact: draft_tokens, when: {draft_tokens: {from: 1}}}
  - flag: speculative-num-draft-tokens speculative-dflash-block-size speculative-dspark-block-size
    fact: verified_tokens
    when: {draft_tokens: {from: 1}}
  - flag: $SGLANG_ENABLE_SPEC_V2
    is: 1 true
    sets: {async_scheduling: true}
    when: {draft_tokens: {from: 1}, engine_version: {below: "1.0"}}
  - {flag: $SGLANG_SIMULATE_ACC_LEN, fact: acceptance_length}
  - {flag: disaggregation-mode, is: prefill decode, fact: role, when: {}}
  - {flag: schedule-policy, is: fcfs}
  - {flag: device, is: cuda rocm}
  - {flag: moe-dp-size moe-data-parallel-size dwdp-size, is: 1}

notes:
  - when: *over_deepep_limit
    note: DeepEP decodes at most 1,024 tokens a step on a rank. Lower max_num_seqs if the load may reach that.
  - when: {draft_method: [eagle, eagle3, draft_model], draft_model: ""}
    note: Add the drafter as --speculative-draft-model-path.
  - {when: {spans_nodes: true}, note: "A replica spans nodes: add --nnodes, --node-rank and an address."}

passed_over: >-
  model-config-parser model-checksum startup-weight-load-mode custom-weight-loader weight-loader-*
  weight-cache-* weight-version remote-instance-weight-loader-* engine-info-bootstrap-port
  modelexpress-config delete-ckpt-after-loading decrypted-* checkpoint-engine-wait-weights-before-ready
  quantization-param-path modelopt-checkpoint-* modelopt-export-path enable-memory-saver
  enable-weights-cpu-backup enable-draft-weights-cpu-backup speculative-draft-model-revision
  speculative-draft-load-format pre-warm-nccl skip-server-warmup warmups cuda-graph-persistence*

  tokenizer-path tokenizer-backend hf-chat-template-name completion-template file-storage-path
  sampling-defaults preferred-sampling-params sampling-mask-max-tokens allow-auto-truncate
  return-input-ids return-output-ids return-hidden-states-mode return-aux-hidden-state-layer-ids
  enable-return-* enable-custom-logit-processor enable-watermark watermark-algorithm grammar-backend
  constrained-json-* disable-outlines-disk-cache enable-strict-thinking strip-thinking-cache
  inkling2-tool-call-author-name-mode enable-cache-report enable-response-store random-seed
  stream-output stream-response-default-include-usage incremental-streaming-output
  enable-streaming-session disable-normalize-embedding asr-* enable-prefill-weight-versions

  fastapi-root-path enable-http2 http2-* enable-http-worker-reuseport grpc-* sidecar sidecar-args
  nccl-port dist-timeout dist-init-addr nccl-init-addr gated-launch-port base-gpu-id gpu-id-step
  use-ray watchdog-timeout soft-watchdog-timeout sleep-on-idle enable-p2p-check mooncake-ib-device
  disaggregation-bootstrap-port disaggregation-ib-device disaggregation-max-top-logprobs-num
  num-continuous-decode-steps
  prefill-round-robin-balance disaggregation-decode-tp disaggregation-decode-dp disaggregation-prefill-pp

  uvicorn-access-log-exclude-prefixes crash-dump-folder show-time-cost decode-log-interval
  enable-metrics enable-metrics-for-all-schedulers tokenizer-metrics-* extra-metric-labels bucket-*
  prompt-tokens-buckets generation-tokens-buckets collect-tokens-histogram gc-warning-threshold-secs
  custom-sigquit-handler enable-nan-detection disable-hicache-numa-detect
  enable-request-time-stats-logging load-snapshot-publish-interval load-publish-endpoint
  enable-forward-pass-metrics forward-pass-metrics-* enable-trace trace-modules otlp-service-name
  export-metrics-to-file* debug-* msprobe-dump-config spec-trace-dir enable-profile-cuda-graph
  expert-distribution-recorder-* expert-balancedness-report-mode enable-expert-distribution-metrics
  prefill-delayer-*-buckets

  disable-multimodal enable-broadcast-mm-inputs-process enable-prefix-mm-cache enable-mm-global-cache
  enable-token-space-processor allow-private-media-hosts allow-local-media-files media-url-*
  trust-mm-content-hashes limit-mm-data-per-request image-processor-backend
  disable-fast-image-processor keep-mm-feature-on-device

  max-lora-rank max-lora-chunk-size max-host-loras max-device-loras max-loaded-loras
  max-loras-per-batch device-lora-eviction-policy enable-lora-overlap-loading
  experts-shared-outer-loras lora-backend lora-target-modules lora-eviction-policy
  lora-use-virtual-experts lora-strict-loading lora-drain-wait-threshold

unmodelled: >-
  decode-attention-backend prefill-attention-backend sampling-backend fp8-gemm-backend fp4-gemm-backend
  bf16-gemm-backend moe-runner-backend linear-attn-* dsa-* nsa-* dsv4-* triton-attention-* flashinfer-*
  enable-flashinfer-* disable-flashinfer-* enforce-disable-flashinfer-allreduce-fusion
  enable-aiter-allreduce-fusion enable-rocm-allreduce-fusion disable-aiter-* enable-lean-attention
  enable-nvidia-megakernel enable-amd-monokernel enable-flashmla-prefill-token-packing
  enable-*indexer indexer-kv-cache-dtype qsa-indexer-dtype prefill-kv-cache-dequant-dtype
  enable-fused-* enable-fp32-lm-head enable-tf32-matmul enable-precise-embedding-interpolation
  enable-w4a4-mxfp4-megamoe enable-linear-replayssm* linear-replayssm-cache-len enable-scattered-sconv
  enable-*-swa-bounded-replay disable-chunked-prefix-cache enable-deterministic-inference
  enable-torch-compile* torch-compile-max-bs cuda-graph-* context-bucket disable-cuda-graph-padding
  piecewise-cuda-graph-* *-piecewise-cuda-graph enable-breakable-cuda-graph enable-cudagraph-gc

  enable-nccl-nvls enable-symm-mem enable-mscclpp enable-torch-symm-mem boundary-reduction
  enable-quant-communications enable-dp-attention-local-control-broadcast enable-tp-lm-head-all-to-all
  lm-head-vp-size enable-attn-tp-input-scattered enable-shared-experts-attn-tp shared-experts-tp-size
  enable-dense-mlp-attn-tp disable-attn-tp-gather *layernorm-sp* moe-dense-tp-size deepep-config
  deepep-v2-mode deepep-dispatcher-output-dtype ep-dispatch-algorithm init-expert-location eplb-*
  elastic-ep-* max-ep-size enable-elastic-expert-backup enable-waterfill enable-deepep-waterfill
  disable-shared-experts-fusion enforce-shared-experts-fusion enable-single-batch-overlap
  tbo-token-distribution-threshold pp-max-micro-batch-size pp-async-batch-depth cp-* *prefill-cp-mode

  speculative-eagle-topk speculative-accept-* speculative-use-* speculative-draft-* speculative-moe-*
  speculative-dspark-* speculative-dflash-* speculative-dfly-* speculative-domino-* speculative-ngram-*
  speculative-adaptive* speculative-token-map speculative-attention-mode speculative-dsa-topk-backend
  speculative-enable-w4a4-mxfp4-megamoe speculative-skip-dp-mlp-sync enable-multi-layer-eagle

  schedule-policy schedule-conservativeness retraction-policy
  max-running-requests-cap min-free-slots-delay enable-dynamic-chunking prefill-delayer-*
  shortest-prefill-aging-factor *uniboost* *priority* optimistic-prefill-* batch-notify-size
  detokenizer-worker-num *dynamic-batch-tokenizer* enable-tokenizer-batch-encode
  disable-tokenizer-batch-decode numa-node gc-threshold gc-freeze-on-idle-secs kv-canary* router-*
  disaggregation-transfer-backend disaggregation-enable-kv-checksum disaggregation-decode-*

  mamba-* max-mamba-cache-size *int8-mamba-* hybrid-cache-checkpoints-level swa-* c128-page-size
  disable-hybrid-swa-memory radix-* enable-session-radix-cache enable-page-major-kv-layout
  enable-unified-memory hicache-ratio hicache-host-* hicache-write-policy hicache-io-backend
  hybrid-kvcache-ratio hicache-mem-layout language-only $SGLANG_MOE_NVFP4_DISPATCH

refused:
  LoRA adapters on this engine: enable-lora lora-paths lora-config
  a task other than generating text: is-embedding prefill-only-disable-kv-cache enable-mis multi-item-* dllm-*
  a processor other than a GPU: device mlx-enable-sampling fuseep-mode moe-ascend-ops-config
  a server apart for images: encoder-* enable-adaptive-dispatch-to-encoder
  drafts of another kind: speculative-algorithm decoupled-spec-* uno-lora-path
  context parallelism: >-
    enable-prefill-cp enable-*prefill-context-parallel enable-cp-decode-attn-tp
    enable-dsa-cache-layer-split enable-kv-cache-sharding
  copies of all experts, or fetched ones: moe-dp-size moe-data-parallel-size *dwdp-size
  weights in CPU memory: kt-* *paged-experts* ple-offload-* enable-hi-engram hi-engram-config
  a KV store other than a CPU tier: >-
    hicache-storage-* *lmcache* *flexkv* *unified-cache-external-linker* enable-linker-mla-dedup
    enable-hisparse hisparse-config hierarchical-sparse-attention-extra-config
  weights that are quantised as they load: torchao-config modelopt-quant quantize-and-serve rl-*
  a model other than its config.json: training-free-loop inkling2-loop-* enable-double-sparsity ds-*
  code of your own: forward-hooks
  a bound on the queue: max-queued-requests
  another way to schedule: >-
    prefill-max-requests prefill-decode-interval* enable-pdmux pdmux-config-path sm-group-num
    enable-pd-role-switch
