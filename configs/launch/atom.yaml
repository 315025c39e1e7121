# The flags of ATOM in August 2026, read from its argument parser. docs/launch.md explains the keys.
programs: [atom.entrypoints.openai_server, atom.entrypoints.openai.api_server]
command: python3 -m atom.entrypoints.openai_server --model
takes_abbreviations: true
facts: {}

flags:
  # With attention ranks, each of the GPUs that -tp counts is a rank.
  - {flag: tensor-parallel-size tp, fact: expert_group_size, when: &ranks {rank_per_gpu: true, has_experts: true}}
  - {flag: tensor-parallel-size, fact: tensor_parallel_size, when: {}}
  - {flag: enable-dp-attention, is: true, sets: {rank_per_gpu: true}, when: *ranks}
  - {flag: data-parallel-size dp, fact: data_parallel_size, when: {data_parallel_size: {from: 2}, rank_per_gpu: false}}
  - {flag: data-parallel-size, fact: data_parallel_size, when: {data_parallel_size: {from: 2}, has_experts: false}}
  - {flag: dp-load-balance, fact: load_balance_method, when: {load_balance_method: {not: least_requests}}}
  - {flag: $ATOM_ENABLE_PREFILL_DELAYER, is: 0, sets: {prefill_delay_steps: 0}, when: {data_parallel_size: {from: 2}}}
  - {flag: $ATOM_PREFILL_DELAYER_TTFT_MAX_TICKS, fact: prefill_delay_steps, when: {prefill_delay_steps: {not: [0, 200]}}}
  - {flag: pipeline-parallel-size pp, fact: pipeline_parallel_size, when: {pipeline_parallel_size: {from: 2}}}
  - {flag: enable-expert-parallel, fact: enable_expert_parallel, when: {enable_expert_parallel: true}}
  - {flag: all2all-backend, is: high-throughput true, sets: {all2all_backend: mori_high_throughput}, when: {}}
  - {flag: all2all-backend, is: low-latency, sets: {all2all_backend: mori_low_latency}, when: {}}
  - {flag: enable-eplb eplb-enable, is: true, sets: {enable_eplb: true}, when: {}}
  - {flag: eplb-config.num_redundant_experts, fact: num_redundant_experts, when: {num_redundant_experts: {from: 1}}}
  - {flag: enable-tbo, is: all, sets: {enable_dbo: true}, when: {}}
  - {flag: enable-tbo, is: true prefill, unmodelled: true}
  - flag: online_quant_config.global_quant_config
    is: ptpc_fp8
    sets: {quantizes_on_load: true}
    when: {}
  - {flag: kv_cache_dtype, is: fp8, sets: {kv_cache_dtype: fp8}, when: {}}
  - {flag: kv_cache_dtype, is: bf16, sets: {kv_cache_dtype: bfloat16}, when: {}}
  - {flag: max-model-len, fact: max_model_len, when: {}}
  - {flag: max-num-seqs, fact: max_num_seqs, when: {}}
  - {flag: max-num-batched-tokens, fact: max_num_batched_tokens, when: {}}
  - {flag: gpu-memory-utilization, fact: gpu_memory_utilization, when: {}}
  - {flag: block-size, fact: block_size, when: {block_size: {not: 16}}}
  - {flag: enable_prefix_caching, fact: enable_prefix_caching, when: {}}
  - {flag: enable_chunked_prefill, fact: enable_chunked_prefill, when: {enable_chunked_prefill: false}}
  - flag: long-prefill-token-threshold
    fact: long_prefill_token_threshold
    when: {long_prefill_token_threshold: {from: 1}}
  - {flag: enforce-eager, fact: enforce_eager, when: {enforce_eager: true}}
  - {flag: cudagraph-mode, is: none, sets: {enforce_eager: true}}
  - {flag: cudagraph-mode, is: full}
  - flag: cudagraph-capture-sizes
    fact: graph_seqs
    largest: true
    writes: <graph_sizes>
    when: {max_cudagraph_capture_size: {from: 1}}
  - {flag: method, is: mtp, sets: {draft_method: mtp}, when: {}}
  - {flag: method, is: eagle3, sets: {draft_method: eagle3}}
  - {flag: method, is: eagle3, when: {draft_method: [eagle, eagle3]}}
  - {flag: method, is: dspark, sets: {draft_method: layer}, unmodelled: true}
  - {flag: draft-model, fact: draft_model, when: {}}
  - {flag: num-speculative-tokens, fact: draft_tokens, when: {draft_tokens: {from: 1}}}
  - {flag: spec-decode-acceptance-length, fact: acceptance_length}
  - {flag: kv-transfer-config.kv_connector, is: mooncake, sets: {moves_kv: true}, when: {role: {not: ""}}}
  - {flag: kv-transfer-config.kv_role, is: kv_producer, sets: {role: prefill}, when: {}}
  - {flag: kv-transfer-config.kv_role, is: kv_consumer, sets: {role: decode}, when: {}}

notes:
  - {when: {draft_method: [eagle, eagle3, draft_model], draft_model: ""}, note: Add the drafter as --draft-model.}
  - {when: {role: {not: ""}}, note: Add this host's address and ports to --kv-transfer-config.}

passed_over: server-port timeout-keep-alive request-log load_dummy torch-profiler-dir mark-trace

unmodelled: >-
  level cudagraph-mode index-cache-dtype attn-prefill-chunk-size state-checkpoint-interval-tokens
  online_quant_config dspark-config fake-eplb spec-decode-acceptance-rate

refused:
  LoRA adapters on this engine: enable-lora lora-paths lora-config
  prefill and decode on parts of one GPU: enable-rapidserve disagg-*
