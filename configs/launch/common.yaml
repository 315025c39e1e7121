# What holds for every engine, after its own table. docs/launch.md explains the keys.
flags:
  - {flag: model model-path, fact: model}
  # What a line of serve.sh has no flag for. The engines pass over these variables.
  - {flag: $ORRERY_ENGINE_VERSION, fact: engine_version, when: {is_default_release: false}}
  - {flag: $ORRERY_ENGINE_MONTH, fact: engine_month, when: {is_usual_month: false}}
  - {flag: $ORRERY_ACCEPTANCE_LENGTH, fact: acceptance_length, when: {draft_tokens: {from: 1}}}
  - {flag: $ORRERY_DRAFT_METHOD, fact: draft_method, when: {draft_method: eagle, engine: {not: vllm}}}
  - {flag: $ORRERY_DRAFT_MODEL, fact: draft_model, writes: <drafter_name>, when: {}}
  - {flag: $ORRERY_QUANTIZATION, fact: quantization, when: {needs_other_weights: true}}
  - {flag: $ORRERY_KV_OFFLOADING_SIZE, fact: kv_offloading_size}
  - {flag: $ORRERY_MAX_NUM_BATCHED_TOKENS, fact: max_num_batched_tokens}
  - {flag: $ORRERY_ROLE, fact: role}
  # SGLang and Dynamo's workers.
  - {flag: disaggregation-mode, is: prefill decode, fact: role}
  - {flag: disaggregation-mode, is: "null agg prefill_and_decode"}
  - {flag: is-prefill-worker, is: true, sets: {role: prefill}}
  - {flag: is-decode-worker, is: true, sets: {role: decode}}
  - flag: quantization q
    is: fp8 mxfp4 fbgemm_fp8 ptpc_fp8 modelopt_fp8 modelopt_fp4 awq awq_marlin gptq gptq_marlin
    fact: quantization
  # These name the checkpoint's own format.
  - flag: quantization q
    is: >-
      none null modelopt modelopt_mixed modelopt_mxfp8 compressed-tensors quark moe_wna16 auto_awq
      auto_gptq auto-round gpt_oss_mxfp4 deepseek_v4_fp8 w8a8_fp8 w8a8_int8 w4afp8 petit_nvfp4 humming
  - {flag: quantization q, is: int8_per_channel_weight_only, sets: {quantization: int8}, unmodelled: true}
  - {flag: quantization q, is: fp8_per_* mxfp8, sets: {quantizes_on_load: true}, unmodelled: true}
  - {flag: kv-cache-dtype, is: fp8_ds_mla fp8_inc fp8_per_token_head, sets: {kv_cache_dtype: fp8}, unmodelled: true}
  - {flag: kv-cache-dtype, is: auto fp8 fp8_e4m3 fp8_e5m2 bf16 bfloat16 float16, fact: kv_cache_dtype}
  - {flag: dtype, fact: dtype}
  - flag: >-
      decode-context-parallel-size dcp dcp-size prefill-context-parallel-size pcp attn-cp-size
      attention-context-parallel-size context-parallel-size cp-size
    is: 1
  - flag: >-
      rope-scaling.* hf-overrides.*rope* hf-overrides.*max-position-embeddings
      json-model-override-args.*rope* json-model-override-args.*max-position-embeddings
    sets: {extends_context: true}
  - {flag: $VLLM_ALLOW_LONG_MAX_MODEL_LEN $SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN, is: 1 true, sets: {extends_context: true}}
  - {flag: "*online-quant-config.global-quant-config", is: "*fp8*", sets: {quantizes_on_load: true}, unmodelled: true}
  # vLLM and ATOM.
  - {flag: kv-transfer-config.kv-role, is: kv_producer, sets: {role: prefill}}
  - {flag: kv-transfer-config.kv-role, is: kv_consumer, sets: {role: decode}}
  - {flag: kv-transfer-config.*kv-connector, is: nixl* moriio* mooncake mooncakeconnector mooncakepull* p2pnccl*, sets: {moves_kv: true}}
  - {flag: kv-transfer-config.*kv-connector, is: offloadingconnector simplecpuoffloadconnector, sets: {has_cpu_tier: true}}
  - {flag: kv-transfer-config.*kv-connector, is: multiconnector}
  - {flag: kv-transfer-config.*cpu-bytes-to-use, fact: offloading_bytes}
  - {flag: kv-transfer-config.*cpu-bytes-to-use-per-rank, fact: offloading_bytes_per_gpu}
  - {flag: eplb-config.num-redundant-experts, fact: num_redundant_experts}

notes:
  - when: {exchanges_tokens: true, all2all_backend: [deepep_auto, deepep_high_throughput, deepep_low_latency, deepep_v2]}
    note: DeepEP must be installed.
  - when: {exchanges_tokens: true, all2all_backend: [mori, mori_high_throughput, mori_low_latency]}
    note: MoRI must be installed.
  - when: {remote_code: true}
    note: >-
      This model's recipes pass --trust-remote-code, which runs Python from the checkpoint. Add it if
      you trust that.
  - {when: {role: {not: ""}}, note: It needs a router that pairs prefill and decode replicas.}

secret: api-key admin-api-key hf-token ssl-keyfile-password internal-request-auth-key

passed_over: >-
  host port served-model-name trust-remote-code revision download-dir load-format seed tokenizer
  tokenizer-mode skip-tokenizer-init chat-template default-chat-template-kwargs generation-config
  trust-request-chat-template reasoning-parser tool-call-parser tool-server middleware grpc grpc-port
  nnodes node-rank gpus-per-node otlp-traces-endpoint kv-events-config enable-mfu-metrics
  enable-sleep-mode checkpoint-prepare-on-startup enable-ssl-refresh enable-multimodal
  disable-uvicorn-access-log media-io-kwargs video-pruning-rate watermark-config log-* ssl-* mm-*
  allowed-* enable-layerwise-nvtx-* guided-decoding-* model-loader-extra-config
  kv-transfer-config.*role kv-transfer-config.*port kv-transfer-config.*ip kv-transfer-config.*id
  kv-transfer-config.kv-load-failure-policy kv-transfer-config.*num-cpu-blocks eplb-config.log-*

  dyn-* tcp-tls-* nats-tls-* publish-* namespace endpoint endpoint-types kv-state-endpoint
  discovery-backend store-kv request-plane response-plane event-plane connector fpm-trace
  custom-jinja-template dump-config-to health-check-payload migration-limit use-vllm-tokenizer
  use-sglang-tokenizer exclude-tools-when-tool-choice-none modality frontend-decoding

  $*_KEY $*_TOKEN $*SECRET* $*PASSWORD* $*_PORT $*_HOST $*_IP $*_IFNAME $*_HCA $*_DIR $*_PATH $*_ROOT
  $*TIMEOUT* $*_LOG* $*DEBUG* $*USAGE* $*MODELSCOPE $*_MULTIPROC_METHOD $VLLM_USE_V1
  $VLLM_ALLOW_LONG_MAX_MODEL_LEN

unmodelled: >-
  kv-transfer-config eplb-config rope-scaling language-model-only disable-custom-all-reduce
  attention-backend moe-backend model-impl engram-config mamba-backend mamba-cache-philox-rounds
  enable-mamba-cache-stochastic-rounding dcp-* scheduler-delay-factor engine-request-limit
  hf-overrides.*index* hf-overrides.*nextn* json-model-override-args.*index*
  $AITER_QUICK_REDUCE_QUANTIZATION $ROCM_QUICK_REDUCE_QUANTIZATION
  $VLLM_ROCM_QUICK_REDUCE_QUANTIZATION $VLLM_* $SGLANG_* $SGL_* $TRTLLM_* $TLLM_* $ATOM_* $AITER_*
  $MORI_* $NCCL_* $UCX_* $MC_*

refused:
  context parallelism: >-
    decode-context-parallel-size dcp prefill-context-parallel-size pcp context-parallel-size cp-size
    attn-cp-size attention-context-parallel-size dcp-size
  weights in CPU memory: cpu-offload-* offload-*
  a model other than its config.json: hf-overrides json-model-override-args hf-config-path
  a KV connector other than a transfer or a CPU tier: kv-transfer-config.*kv-connector
  a worker that serves no text: "*-worker encode-endpoint route-to-encoder"
