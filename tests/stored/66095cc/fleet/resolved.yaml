version: 1
seed: 7
traffic:
  requests: 24
  rate: 6
  burstiness: 0.5
  input_tokens:
    min: 200
    max: 600
  output_tokens: 20
  prefix_tokens: 64
  prefixes: 1
router:
  policy: least-outstanding
  signal_delay: 3ms
engines:
  main:
    replicas: 2
    autoscale:
      min_replicas: 1
      max_replicas: 3
      target_outstanding: 9
      startup_delay: 20s
      period: 15s
      scale_down_delay: 5min
    engine: vllm
    engine_version: "0.19"
    tensor_parallel_size: 1
    pipeline_parallel_size: 1
    data_parallel_size: 1
    enable_expert_parallel: false
    role: ~
    speculative: ~
    dtype: bfloat16
    quantization: ~
    kv_cache_dtype: auto
    max_num_seqs: 48
    max_num_batched_tokens: 8192
    max_model_len: 131072
    block_size: 16
    gpu_memory_utilization: 0.9
    enable_prefix_caching: true
    enable_chunked_prefill: true
    async_scheduling: true
    num_gpu_blocks_override: 900
    kv_offloading_size: ~
  priced:
    replicas: 1
    joins_at: 1s
    engine: vllm
    engine_version: "0.19"
    tensor_parallel_size: 1
    pipeline_parallel_size: 1
    data_parallel_size: 1
    enable_expert_parallel: false
    role: ~
    speculative: ~
    dtype: bfloat16
    quantization: ~
    kv_cache_dtype: auto
    max_num_seqs: 1024
    max_num_batched_tokens: 8192
    max_model_len: 131072
    block_size: 16
    gpu_memory_utilization: 0.9
    enable_prefix_caching: true
    enable_chunked_prefill: true
    async_scheduling: true
    num_gpu_blocks_override: ~
    kv_offloading_size: ~
    price_list:
      schema_version: 1
      provenance:
        authored_by: orrery cost import
        notes: From a log of whole steps
        files: [steps.csv]
      measured_for:
        machine: h100-sxm
        model: llama-3.1-8b
        model_parameters: 8030261248
        tensor_parallel_size: 1
        dtype: bfloat16
        quantization: ~
        kv_cache_dtype: auto
      from_law: []
      tables:
        step.prefill:
          species: measured
          rows: |
            prefill_tokens,prefill_cached_tokens,time_us
            128,0,11000.000
            1024,0,31000.000

        step.decode:
          species: measured
          rows: |
            decode_requests,decode_context_tokens,time_us
            1,100,5000.000
            1,4000,6000.000
            8,800,7000.000
            8,32000,9000.000

failures:
  - replica: main-1
    at: 1s
    returns_at: 2s
    requests: retry
slo:
  ttft: 700ms
  tpot: 40ms
  attainment: 0.8
metrics:
  interval: 2s
model:
  schema_version: 1
  name: llama-3.1-8b
  notes: Sizes from the config.json of meta-llama/Llama-3.1-8B.
  layers: 32
  hidden_size: 4096
  attention_heads: 32
  kv_heads: 8
  head_dim: 128
  intermediate_size: 14336
  gated_mlp: true
  vocab_size: 128256
  tied_embeddings: false
  max_context_tokens: 131072
  dtype: bfloat16
machine:
  schema_version: 1
  name: h100-sxm
  provenance:
    authored_by: Orrery, orrery calibrate
    date: 2026-12-25
    method: mixed
    fragments: [h100-sxm/assumed.yaml, h100-sxm/datasheet.yaml, h100-sxm/kernels.yaml, h100-sxm/serving.yaml, h100-sxm/shared.yaml, h100-sxm/startup.yaml, h100-sxm, ../calibration.yaml]
    saved_merges: [h100-sxm]
    suppliers:
      - fragment: h100-sxm/assumed.yaml
        method: assumed
        notes: A typical node of eight GPUs, and starting values for what other fragments measure. The reserve at width 8 is that at width 4.
        fields: [device.count_per_node, device.runtime_constants.driver_and_collective_reserve_bytes.8, host.cores, interconnect.host_link.derate, interconnect.inter_node.derate, interconnect.inter_node.link_bandwidth_bytes_per_s, interconnect.inter_node.link_latency_s, interconnect.router_relay_s]
      - fragment: h100-sxm/datasheet.yaml
        method: datasheet
        notes: NVIDIA H100 SXM, with NVLink 4. Peak figures are the maker's, without sparsity. The pins are the stack that the constants are meant for. The host link is PCIe 5.0 x16.
        fields: [device.compute.bf16_flops, device.compute.fp8_flops, device.memory.bandwidth_bytes_per_s, device.software_pinned_to.cuda, device.software_pinned_to.nccl, interconnect.host_link.link_bandwidth_bytes_per_s, interconnect.intra_node.link_bandwidth_bytes_per_s]
      - fragment: h100-sxm/kernels.yaml
        method: fitted
        notes: Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0).
        fields: [fitted_law.range.max_context_tokens, fitted_law.range.max_requests, fitted_law.range.max_step_tokens]
      - fragment: h100-sxm/serving.yaml
        method: fitted
        notes: Fitted on 40 InferenceMAX runs of October 2025 (Apache-2.0).
        fields: [device.kernel_launch_s, fitted_law.all_reduce.pair_bandwidth_ratio, fitted_law.all_reduce.pair_latency_ratio, fitted_law.all_reduce.ring_latency_s, fitted_law.attention.compute_ratio, fitted_law.attention.floor_s, fitted_law.attention.fp8_compute_ratio, fitted_law.attention.fp8_memory_ratio, fitted_law.attention.memory_ratio, fitted_law.attention.s_per_context_token, fitted_law.attention.s_per_kv_head, fitted_law.attention.softmax_columns, fitted_law.elementwise.cast_memory_ratio, fitted_law.elementwise.floor_s, fitted_law.elementwise.memory_ratio, fitted_law.experts.compute_ratio, fitted_law.experts.floor_s, fitted_law.experts.memory_ratio, fitted_law.experts.padding_columns, fitted_law.experts.routing_skew, fitted_law.experts.serial_share, fitted_law.experts.weight_only_compute_ratio, fitted_law.experts.weight_only_memory_ratio, fitted_law.experts.weight_only_routing_ratio, fitted_law.host.eager_s_per_cast, fitted_law.host.eager_s_per_kernel, fitted_law.host.gap_s, fitted_law.host.gap_s_per_request, fitted_law.product.floor_s, fitted_law.product.fp8_compute_ratio, fitted_law.product.quantized_memory_ratio, fitted_law.product.serial_share, fitted_law.range.max_context_tokens, fitted_law.range.max_requests, fitted_law.range.max_step_tokens, host.step_s, host.step_s_per_request, interconnect.intra_node.derate, interconnect.intra_node.link_latency_s]
      - fragment: h100-sxm/shared.yaml
        method: assumed
        notes: No serving run of this machine bears on these. They follow the fits of h100-sxm and b200 or, where those have no measurement either, are round figures.
        fields: [fitted_law.all_reduce.quantized_bytes_ratio, fitted_law.experts.quantized_compute_ratio, fitted_law.experts.quantized_memory_ratio, fitted_law.latent_attention.floor_s, fitted_law.latent_attention.memory_ratio, fitted_law.latent_attention.s_per_context_token, fitted_law.product.fp4_compute_ratio]
      - fragment: h100-sxm/startup.yaml
        method: probed
        notes: Read from llm-d-planner's start-up logs of vLLM 0.19.0 (Apache-2.0). The reserve is the non-torch memory.
        fields: [device.memory.capacity_bytes, device.runtime_constants.driver_and_collective_reserve_bytes.1, device.runtime_constants.driver_and_collective_reserve_bytes.2, device.runtime_constants.driver_and_collective_reserve_bytes.4]
      - fragment: ../calibration.yaml
        method: fitted
        notes: Fitted on 4 benchmark runs of llama-3.1-8b on vllm at tensor-parallel size 1.
        fields: [device.compute.derate, device.memory.derate, host.front_end_s_per_request, host.front_end_s_per_token]
  host:
    cores: 112
    front_end_s_per_request: 0.01089
    front_end_s_per_token: 2.472e-06
    step_s: 0.001006
    step_s_per_request: 1.015e-05
  device:
    count_per_node: 8
    kernel_launch_s: 2.296e-06
    memory:
      capacity_bytes: 85029615043
      bandwidth_bytes_per_s: 3350.0e+9
      derate: 0.6491
    compute:
      bf16_flops: 989.0e+12
      fp8_flops: 1979.0e+12
      derate: 0.4627
    runtime_constants:
      driver_and_collective_reserve_bytes:
        1: 268435456
        2: 2244120412
        4: 2351494595
        8: 2351494595
    software_pinned_to:
      cuda: "12.8"
      nccl: 2.27.3
  interconnect:
    intra_node:
      link_bandwidth_bytes_per_s: 450.0e+9
      link_latency_s: 5.747e-06
      derate: 0.9794
    inter_node:
      link_bandwidth_bytes_per_s: 50.0e+9
      link_latency_s: 2.5e-5
      derate: 0.8
    host_link:
      link_bandwidth_bytes_per_s: 64.0e+9
      derate: 0.75
    router_relay_s: 1.0e-4
  fitted_law:
    range:
      max_step_tokens: 16384
      max_requests: 512
      max_context_tokens: 131072
    product:
      floor_s: 1.72e-06
      serial_share: 0.138
      quantized_memory_ratio: 1.072
      fp8_compute_ratio: 0.8247
      fp4_compute_ratio: 0.9
    elementwise:
      floor_s: 3.051e-07
      memory_ratio: 1.041
      cast_memory_ratio: 1.275
    experts:
      floor_s: 3.673e-05
      serial_share: 0.8583
      padding_columns: 25.91
      routing_skew: 0.5039
      weight_only_routing_ratio: 0.2368
      memory_ratio: 1.162
      compute_ratio: 0.845
      quantized_memory_ratio: 0.8241
      quantized_compute_ratio: 0.4306
      weight_only_memory_ratio: 0.8179
      weight_only_compute_ratio: 0.5004
    attention:
      floor_s: 1.276e-05
      memory_ratio: 1.083
      compute_ratio: 0.8272
      fp8_memory_ratio: 0.4524
      fp8_compute_ratio: 0.8159
      softmax_columns: 73.28
      s_per_kv_head: 1.779e-08
      s_per_context_token: 7.785e-11
    latent_attention:
      floor_s: 2.574e-05
      memory_ratio: 0.5577
      s_per_context_token: 2.241e-09
    all_reduce:
      ring_latency_s: 5.063e-06
      pair_latency_ratio: 0.8528
      pair_bandwidth_ratio: 0.6671
      quantized_bytes_ratio: 1
    host:
      gap_s: 0.0004145
      gap_s_per_request: 1.832e-05
      eager_s_per_kernel: 3.159e-05
      eager_s_per_cast: 2.855e-05
