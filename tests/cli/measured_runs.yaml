# Runs of real engines, which accuracy_test.cpp holds Orrery to. Three were drawn at random from each kind of
# deployment, among the short runs whose set-up is known. The figures are those of:
#   inferencex, imax   SemiAnalysis InferenceX and InferenceMAX (Apache-2.0)
#   aiconfigurator     NVIDIA's aiconfigurator (Apache-2.0), which also holds the InferenceX figures here
#   atom               AMD's ATOM dashboard (MIT)
#   cookbook           SGLang's cookbook (Apache-2.0)
- source: atom
  measured: {mean_tpot_ms: 19.6, mean_ttft_ms: 494.8}
  topology:
    model: MiniMaxAI/MiniMax-M2.7
    machine: mi355x
    engines:
      main: {engine: atom, engine_version: '0.1', engine_month: 2026-05, tensor_parallel_size: 2, max_model_len: 9472,
        kv_cache_dtype: fp8}
    traffic: {requests: 160, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 16}
- source: atom
  measured: {mean_tpot_ms: 27.43, mean_ttft_ms: 712.1}
  topology:
    model: MiniMaxAI/MiniMax-M2.5
    machine: mi355x
    engines:
      main: {engine: atom, engine_version: '0.1', engine_month: 2026-04, tensor_parallel_size: 2, max_model_len: 9472,
        kv_cache_dtype: fp8}
    traffic: {requests: 320, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 32}
- source: atom
  measured: {mean_tpot_ms: 15.69, mean_ttft_ms: 146.7}
  topology:
    model: amd/Llama-3.3-70B-Instruct-MXFP4-Preview
    machine: mi355x
    engines:
      main: {engine: atom, engine_version: '0.1', engine_month: 2026-08, max_model_len: 2304, kv_cache_dtype: fp8,
        quantization: mxfp4}
    traffic: {requests: 160, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 16}
- source: inferencex
  measured: {mean_tpot_ms: 6.54, mean_ttft_ms: 4058.1}
  topology:
    model: deepseek-ai/DeepSeek-R1-0528
    machine: b300
    engines:
      prefill: {engine: trtllm, engine_version: 1.2.0rc6, role: prefill, data_parallel_size: 2,
        enable_expert_parallel: true, max_num_seqs: 2, max_num_batched_tokens: 16896,
        kv_cache_free_gpu_memory_fraction: 0.75, async_scheduling: false, enable_prefix_caching: false,
        max_model_len: 9472, kv_cache_dtype: fp8, quantization: nvfp4, speculative: {num_speculative_tokens: 3,
        acceptance_length: 2.55}}
      decode: {engine: trtllm, engine_version: 1.2.0rc6, role: decode, replicas: 4, tensor_parallel_size: 4,
        enable_expert_parallel: true, max_num_seqs: 8, max_num_batched_tokens: 32,
        kv_cache_free_gpu_memory_fraction: 0.9, async_scheduling: true, enable_prefix_caching: false,
        stream_interval: 100, max_model_len: 9472, kv_cache_dtype: fp8, quantization: nvfp4,
        speculative: {num_speculative_tokens: 3, acceptance_length: 2.55}}
    traffic: {requests: 520, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 52}
- source: inferencex
  measured: {mean_tpot_ms: 4.22, mean_ttft_ms: 660.0}
  topology:
    model: nvidia/DeepSeek-R1-0528-NVFP4-v2
    machine: gb200
    engines:
      prefill: {engine: trtllm, engine_version: 1.2.0rc6, role: prefill, data_parallel_size: 4,
        enable_expert_parallel: true, max_num_seqs: 2, max_num_batched_tokens: 16640,
        kv_cache_free_gpu_memory_fraction: 0.6, async_scheduling: false, enable_prefix_caching: false,
        max_model_len: 9472, kv_cache_dtype: fp8, quantization: nvfp4, speculative: {num_speculative_tokens: 3,
        acceptance_length: 2.55}}
      decode: {engine: trtllm, engine_version: 1.2.0rc6, role: decode, replicas: 4, tensor_parallel_size: 8,
        enable_expert_parallel: true, max_num_seqs: 8, max_num_batched_tokens: 32,
        kv_cache_free_gpu_memory_fraction: 0.9, async_scheduling: true, enable_prefix_caching: false,
        stream_interval: 100, max_model_len: 9472, kv_cache_dtype: fp8, quantization: nvfp4,
        speculative: {num_speculative_tokens: 3, acceptance_length: 2.55}}
    traffic: {requests: 240, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 24}
- source: inferencex
  measured: {mean_tpot_ms: 3.35, mean_ttft_ms: 482.5}
  topology:
    model: nvidia/DeepSeek-R1-0528-NVFP4-v2
    machine: gb200
    engines:
      prefill: {engine: trtllm, engine_version: 1.2.0rc6, role: prefill, data_parallel_size: 4,
        enable_expert_parallel: true, max_num_seqs: 2, max_num_batched_tokens: 16640,
        kv_cache_free_gpu_memory_fraction: 0.6, async_scheduling: false, enable_prefix_caching: false,
        max_model_len: 9472, kv_cache_dtype: fp8, quantization: nvfp4, speculative: {num_speculative_tokens: 3,
        acceptance_length: 2.55}}
      decode: {engine: trtllm, engine_version: 1.2.0rc6, role: decode, replicas: 4, tensor_parallel_size: 8,
        enable_expert_parallel: true, max_num_seqs: 8, max_num_batched_tokens: 32,
        kv_cache_free_gpu_memory_fraction: 0.9, async_scheduling: true, enable_prefix_caching: false,
        stream_interval: 100, max_model_len: 9472, kv_cache_dtype: fp8, quantization: nvfp4,
        speculative: {num_speculative_tokens: 3, acceptance_length: 2.55}}
    traffic: {requests: 80, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024}, concurrency: 8}
- source: inferencex
  measured: {mean_tpot_ms: 8.59, mean_ttft_ms: 266.4}
  topology:
    model: nvidia/DeepSeek-R1-0528-NVFP4-v2
    machine: gb200
    engines:
      prefill: {engine: trtllm, engine_version: 1.2.0rc6, role: prefill, data_parallel_size: 4,
        enable_expert_parallel: true, max_num_seqs: 16, max_num_batched_tokens: 16384,
        kv_cache_free_gpu_memory_fraction: 0.6, async_scheduling: false, enable_prefix_caching: false,
        max_model_len: 2304, kv_cache_dtype: fp8, quantization: nvfp4}
      decode: {engine: trtllm, engine_version: 1.2.0rc6, role: decode, replicas: 4, tensor_parallel_size: 8,
        enable_expert_parallel: true, max_num_seqs: 32, max_num_batched_tokens: 32,
        kv_cache_free_gpu_memory_fraction: 0.9, async_scheduling: true, enable_prefix_caching: false,
        stream_interval: 100, max_model_len: 2304, kv_cache_dtype: fp8, quantization: nvfp4}
    traffic: {requests: 480, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 48}
- source: inferencex
  measured: {mean_tpot_ms: 9.76, mean_ttft_ms: 4458.6}
  topology:
    model: deepseek-ai/DeepSeek-R1-0528
    machine: gb300
    engines:
      prefill: {engine: trtllm, engine_version: 1.2.0rc6, role: prefill, data_parallel_size: 4,
        enable_expert_parallel: true, max_num_seqs: 2, max_num_batched_tokens: 16384,
        kv_cache_free_gpu_memory_fraction: 0.4, async_scheduling: false, enable_prefix_caching: false,
        max_model_len: 9472, kv_cache_dtype: fp8, quantization: fp8}
      decode: {engine: trtllm, engine_version: 1.2.0rc6, role: decode, replicas: 4, tensor_parallel_size: 8,
        enable_expert_parallel: true, max_num_seqs: 4, max_num_batched_tokens: 4,
        kv_cache_free_gpu_memory_fraction: 0.9, async_scheduling: true, enable_prefix_caching: false,
        stream_interval: 100, max_model_len: 9472, kv_cache_dtype: fp8, quantization: fp8}
    traffic: {requests: 240, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 24}
- source: inferencex
  measured: {mean_tpot_ms: 8.82, mean_ttft_ms: 1042.8}
  topology:
    model: deepseek-ai/DeepSeek-R1-0528
    machine: b300
    engines:
      prefill: {engine: trtllm, engine_version: 1.2.0rc6, role: prefill, data_parallel_size: 4, max_num_seqs: 8,
        max_num_batched_tokens: 8320, kv_cache_free_gpu_memory_fraction: 0.6, async_scheduling: false,
        enable_prefix_caching: false, max_model_len: 9472, kv_cache_dtype: fp8, quantization: fp8}
      decode: {engine: trtllm, engine_version: 1.2.0rc6, role: decode, replicas: 8, tensor_parallel_size: 8,
        max_num_seqs: 2, max_num_batched_tokens: 512, kv_cache_free_gpu_memory_fraction: 0.8, async_scheduling: true,
        enable_prefix_caching: false, stream_interval: 20, max_model_len: 9472, kv_cache_dtype: fp8, quantization: fp8,
        max_cudagraph_capture_size: 2}
    traffic: {requests: 160, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 16}
- source: inferencex
  measured: {mean_tpot_ms: 30.64, mean_ttft_ms: 1947.8}
  topology:
    model: deepseek-ai/DeepSeek-R1-0528
    machine: b200
    engines:
      prefill: {engine: trtllm, engine_version: 1.2.0rc6, role: prefill, data_parallel_size: 8, max_num_seqs: 1,
        max_num_batched_tokens: 8320, kv_cache_free_gpu_memory_fraction: 0.2, async_scheduling: false,
        enable_prefix_caching: false, max_model_len: 9472, kv_cache_dtype: fp8, quantization: fp8}
      decode: {engine: trtllm, engine_version: 1.2.0rc6, role: decode, data_parallel_size: 8,
        enable_expert_parallel: true, max_num_seqs: 128, max_num_batched_tokens: 512,
        kv_cache_free_gpu_memory_fraction: 0.8, async_scheduling: true, enable_prefix_caching: false,
        stream_interval: 20, max_model_len: 9472, kv_cache_dtype: fp8, quantization: fp8}
    traffic: {requests: 1280, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 128}
- source: inferencex
  measured: {mean_tpot_ms: 58.27, mean_ttft_ms: 3970.0}
  topology:
    model: deepseek-ai/DeepSeek-R1-0528
    machine: h200-sxm
    engines:
      prefill: {engine: trtllm, engine_version: 1.2.0rc6, role: prefill, replicas: 3, tensor_parallel_size: 8,
        enable_expert_parallel: true, max_num_seqs: 2, max_num_batched_tokens: 16640,
        kv_cache_free_gpu_memory_fraction: 0.85, async_scheduling: false, enable_prefix_caching: false,
        max_model_len: 9472, kv_cache_dtype: fp8, quantization: fp8, stream_interval: 100}
      decode: {engine: trtllm, engine_version: 1.2.0rc6, role: decode, data_parallel_size: 8,
        enable_expert_parallel: true, max_num_seqs: 512, max_num_batched_tokens: 512,
        kv_cache_free_gpu_memory_fraction: 0.85, async_scheduling: true, enable_prefix_caching: false,
        stream_interval: 100, max_model_len: 9472, kv_cache_dtype: fp8, quantization: fp8}
    traffic: {requests: 5120, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 512}
- source: inferencex
  measured: {mean_tpot_ms: 29.27, mean_ttft_ms: 4885.6}
  topology:
    model: deepseek-ai/DeepSeek-R1-0528
    machine: b200
    engines:
      prefill: {engine: sglang, engine_version: 0.5.8, role: prefill, data_parallel_size: 8, max_num_seqs: 1,
        max_num_batched_tokens: 8192, gpu_memory_utilization: 0.6, enable_prefix_caching: false, max_model_len: 9472,
        kv_cache_dtype: fp8, quantization: fp8, stream_interval: 30}
      decode: {engine: sglang, engine_version: 0.5.8, role: decode, data_parallel_size: 8, enable_expert_parallel: true,
        max_num_seqs: 32, gpu_memory_utilization: 0.75, enable_prefix_caching: false, stream_interval: 30,
        max_model_len: 9472, kv_cache_dtype: fp8, quantization: fp8, max_cudagraph_capture_size: 256,
        max_prefill_tokens: 16384}
    traffic: {requests: 1600, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 160}
- source: inferencex
  measured: {mean_tpot_ms: 4.13, mean_ttft_ms: 142.9}
  topology:
    model: openai/gpt-oss-120b
    machine: b200
    engines:
      main: {engine: trtllm, engine_version: 1.2.0rc2, data_parallel_size: 4, max_num_seqs: 512,
        max_num_batched_tokens: 20000, kv_cache_free_gpu_memory_fraction: 0.85, async_scheduling: true,
        enable_prefix_caching: false, stream_interval: 20, max_model_len: 2304, kv_cache_dtype: fp8,
        max_cudagraph_capture_size: 64, prefill_delay_steps: 50, batch_wait_steps: 10}
    traffic: {requests: 640, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 64}
- source: inferencex
  measured: {mean_tpot_ms: 6.42, mean_ttft_ms: 194.1}
  topology:
    model: openai/gpt-oss-120b
    machine: b200
    engines:
      main: {engine: trtllm, engine_version: 1.2.0rc2, data_parallel_size: 4, enable_expert_parallel: true,
        max_num_seqs: 512, max_num_batched_tokens: 20000, kv_cache_free_gpu_memory_fraction: 0.85,
        async_scheduling: true, enable_prefix_caching: false, stream_interval: 20, max_model_len: 2304,
        kv_cache_dtype: fp8, max_cudagraph_capture_size: 64, prefill_delay_steps: 50, batch_wait_steps: 10}
    traffic: {requests: 640, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 64}
- source: inferencex
  measured: {mean_tpot_ms: 3.48, mean_ttft_ms: 121.7}
  topology:
    model: openai/gpt-oss-120b
    machine: b200
    engines:
      main: {engine: trtllm, engine_version: 1.2.0rc2, data_parallel_size: 4, max_num_seqs: 512,
        max_num_batched_tokens: 20000, kv_cache_free_gpu_memory_fraction: 0.85, async_scheduling: true,
        enable_prefix_caching: false, stream_interval: 20, max_model_len: 2304, kv_cache_dtype: fp8,
        max_cudagraph_capture_size: 32, prefill_delay_steps: 50, batch_wait_steps: 10}
    traffic: {requests: 320, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 32}
- source: inferencex
  measured: {mean_tpot_ms: 6.82, mean_ttft_ms: 279.5}
  topology:
    model: nvidia/Qwen3.5-397B-A17B-NVFP4
    machine: b200
    engines:
      main: {engine: sglang, engine_version: 0.5.10, engine_month: 2026-04, tensor_parallel_size: 4, max_num_seqs: 128,
        max_num_batched_tokens: 32768, gpu_memory_utilization: 0.85, enable_prefix_caching: false, stream_interval: 30,
        max_model_len: 2304, kv_cache_dtype: fp8, api_server_count: 6, max_cudagraph_capture_size: 4,
        scheduler_recv_interval: 10}
    traffic: {requests: 40, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 4}
- source: atom
  measured: {mean_tpot_ms: 10.82, mean_ttft_ms: 332.6}
  topology:
    model: Qwen/Qwen3.5-397B-A17B-FP8
    machine: mi355x
    engines:
      main: {engine: atom, engine_version: '0.1', engine_month: 2026-05, tensor_parallel_size: 4, max_model_len: 9472,
        kv_cache_dtype: fp8, quantization: fp8}
    traffic: {requests: 80, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024}, concurrency: 8}
- source: atom
  measured: {mean_tpot_ms: 9.61, mean_ttft_ms: 139.3}
  topology:
    model: Qwen/Qwen3.5-397B-A17B-FP8
    machine: mi355x
    engines:
      main: {engine: atom, engine_version: '0.1', engine_month: 2026-05, tensor_parallel_size: 4, max_model_len: 2304,
        kv_cache_dtype: fp8, quantization: fp8}
    traffic: {requests: 80, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 8}
- source: inferencex
  measured: {mean_tpot_ms: 7.47, mean_ttft_ms: 380.2}
  topology:
    model: deepseek-ai/DeepSeek-R1-0528
    machine: b200
    engines:
      main: {engine: trtllm, engine_version: 1.2.0rc6, tensor_parallel_size: 8, max_num_seqs: 8,
        max_num_batched_tokens: 8320, kv_cache_free_gpu_memory_fraction: 0.8, async_scheduling: true,
        enable_prefix_caching: false, stream_interval: 10, max_model_len: 9472, kv_cache_dtype: fp8, quantization: fp8,
        speculative: {num_speculative_tokens: 3, acceptance_length: 2.55}, max_cudagraph_capture_size: 32}
    traffic: {requests: 80, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024}, concurrency: 8}
- source: atom
  measured: {mean_tpot_ms: 12.96, mean_ttft_ms: 239.9}
  topology:
    model: amd/DeepSeek-R1-0528-MXFP4-MTP-MoEFP4
    machine: mi355x
    engines:
      main: {engine: atom, engine_version: '0.1', engine_month: 2026-05, tensor_parallel_size: 4, max_model_len: 2304,
        kv_cache_dtype: fp8, quantization: mxfp4, speculative: {num_speculative_tokens: 3, acceptance_length: 2.55}}
    traffic: {requests: 320, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 32}
- source: inferencex
  measured: {mean_tpot_ms: 4.34, mean_ttft_ms: 209.6}
  topology:
    model: nvidia/DeepSeek-R1-0528-FP4-V2
    machine: b200
    engines:
      main: {engine: trtllm, engine_version: 1.2.0rc6, tensor_parallel_size: 8, max_num_seqs: 4,
        max_num_batched_tokens: 1152, kv_cache_free_gpu_memory_fraction: 0.8, async_scheduling: true,
        enable_prefix_caching: false, stream_interval: 10, max_model_len: 2304, kv_cache_dtype: fp8,
        quantization: nvfp4, speculative: {num_speculative_tokens: 3, acceptance_length: 2.55},
        max_cudagraph_capture_size: 16}
    traffic: {requests: 40, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 4}
- source: imax
  measured: {mean_tpot_ms: 19.21, mean_ttft_ms: 243.9}
  topology:
    model: nvidia/Llama-3.3-70B-Instruct-FP8
    machine: b200
    engines:
      main: {engine: vllm, engine_version: 0.10.2, max_num_seqs: 512, max_num_batched_tokens: 8192,
        gpu_memory_utilization: 0.9, async_scheduling: true, enable_prefix_caching: false, max_model_len: 2304,
        kv_cache_dtype: fp8, quantization: fp8, use_flashinfer_sampler: true}
    traffic: {requests: 320, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 32}
- source: imax
  measured: {mean_tpot_ms: 54.6, mean_ttft_ms: 3065.9}
  topology:
    model: amd/Llama-3.3-70B-Instruct-FP8-KV
    machine: mi300x
    engines:
      main: {engine: vllm, engine_version: 0.10.1, max_num_seqs: 16, max_num_batched_tokens: 131072,
        gpu_memory_utilization: 0.94, async_scheduling: true, enable_prefix_caching: false, max_model_len: 9472,
        kv_cache_dtype: fp8, quantization: fp8}
    traffic: {requests: 160, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 16}
- source: imax
  measured: {mean_tpot_ms: 29.72, mean_ttft_ms: 1975.7}
  topology:
    model: amd/Llama-3.3-70B-Instruct-FP8-KV
    machine: mi300x
    engines:
      main: {engine: vllm, engine_version: 0.10.1, max_num_seqs: 4, max_num_batched_tokens: 131072,
        gpu_memory_utilization: 0.94, async_scheduling: true, enable_prefix_caching: false, max_model_len: 9472,
        kv_cache_dtype: fp8, quantization: fp8}
    traffic: {requests: 40, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024}, concurrency: 4}
- source: aiconfigurator
  measured: {mean_tpot_ms: 24.66, mean_ttft_ms: 16425.3}
  topology:
    model: Qwen/Qwen3-32B
    machine: h100-sxm
    engines:
      main: {engine: sglang, engine_version: 0.5.8, max_model_len: 2432}
    traffic: {requests: 160, input_tokens: {min: 2048, max: 2048}, output_tokens: {min: 128, max: 128}, concurrency: 16}
- source: aiconfigurator
  measured: {mean_tpot_ms: 7.6, mean_ttft_ms: 267.5}
  topology:
    model: meta-llama/Llama-3.1-8B-Instruct
    machine: h100-sxm
    engines:
      main: {engine: trtllm, engine_version: 1.0.0rc3, tensor_parallel_size: 2, max_num_batched_tokens: 5604,
        max_model_len: 4480}
    traffic: {requests: 80, input_tokens: {min: 4096, max: 4096}, output_tokens: {min: 128, max: 128}, concurrency: 8}
- source: aiconfigurator
  measured: {mean_tpot_ms: 8.39, mean_ttft_ms: 205.1}
  topology:
    model: meta-llama/Llama-3.1-8B-Instruct
    machine: h100-sxm
    engines:
      main: {engine: trtllm, engine_version: 1.0.0rc3, max_num_batched_tokens: 3556, max_model_len: 2560}
    traffic: {requests: 80, input_tokens: {min: 2048, max: 2048}, output_tokens: {min: 256, max: 256}, concurrency: 8}
- source: atom
  measured: {mean_tpot_ms: 16.23, mean_ttft_ms: 144.6}
  topology:
    model: amd/GLM-5.2-MXFP4
    machine: mi355x
    engines:
      main: {engine: atom, engine_version: '0.1', engine_month: 2026-08, tensor_parallel_size: 4,
        enable_prefix_caching: false, max_model_len: 2304, kv_cache_dtype: fp8, quantization: mxfp4}
    traffic: {requests: 80, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 8}
- source: atom
  measured: {mean_tpot_ms: 13.02, mean_ttft_ms: 630.6}
  topology:
    model: zai-org/GLM-5.2-FP8
    machine: mi355x
    engines:
      main: {engine: atom, engine_version: '0.1', engine_month: 2026-08, tensor_parallel_size: 4,
        enable_prefix_caching: false, max_model_len: 9472, kv_cache_dtype: fp8, speculative: {num_speculative_tokens: 3,
        acceptance_length: 2.9}}
    traffic: {requests: 80, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024}, concurrency: 8}
- source: atom
  measured: {mean_tpot_ms: 15.07, mean_ttft_ms: 636.4}
  topology:
    model: deepseek-ai/DeepSeek-V4-Pro
    machine: mi355x
    engines:
      main: {engine: atom, engine_version: '0.1', engine_month: 2026-08, tensor_parallel_size: 8,
        enable_prefix_caching: false, max_model_len: 9472, kv_cache_dtype: fp8, speculative: {num_speculative_tokens: 3,
        acceptance_length: 2.51}}
    traffic: {requests: 160, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 16}
- source: inferencex
  measured: {mean_tpot_ms: 15.26, mean_ttft_ms: 779.8}
  topology:
    model: deepseek-ai/DeepSeek-R1-0528
    machine: b200
    engines:
      main: {engine: sglang, engine_version: 0.5.9, tensor_parallel_size: 4, max_num_seqs: 32,
        max_num_batched_tokens: 8192, gpu_memory_utilization: 0.95, enable_prefix_caching: false, stream_interval: 30,
        max_model_len: 9472, kv_cache_dtype: fp8, quantization: fp8, max_cudagraph_capture_size: 32,
        scheduler_recv_interval: 10}
    traffic: {requests: 80, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024}, concurrency: 8}
- source: cookbook
  measured: {mean_tpot_ms: 35.5, mean_ttft_ms: 607.9}
  topology:
    model: deepseek-ai/DeepSeek-V3.1
    machine: mi300x
    engines:
      main: {engine: sglang, engine_version: 0.5.7, tensor_parallel_size: 8, enable_prefix_caching: true,
        max_model_len: 2256, quantization: fp8, max_prefill_tokens: 16384}
    traffic: {requests: 80, input_tokens: {min: 2, max: 990}, output_tokens: {min: 20, max: 1000}, concurrency: 16}
- source: cookbook
  measured: {mean_tpot_ms: 10.12, mean_ttft_ms: 99.0}
  topology:
    model: Qwen/Qwen3-235B-A22B-Instruct-2507
    machine: b200
    engines:
      main: {engine: sglang, engine_version: 0.5.6, tensor_parallel_size: 8, enable_prefix_caching: true,
        max_model_len: 2256, max_prefill_tokens: 16384}
    traffic: {requests: 10, input_tokens: {min: 220, max: 1000}, output_tokens: {min: 2, max: 840}, concurrency: 1}
- source: inferencex
  measured: {mean_tpot_ms: 10.58, mean_ttft_ms: 278.2}
  topology:
    model: nvidia/Kimi-K2.5-NVFP4
    machine: b300
    engines:
      main: {engine: vllm, engine_version: 0.19.0, tensor_parallel_size: 4, max_num_seqs: 8,
        gpu_memory_utilization: 0.9, enable_prefix_caching: false, max_model_len: 9472, kv_cache_dtype: fp8,
        quantization: nvfp4}
    traffic: {requests: 80, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024}, concurrency: 8}
- source: inferencex
  measured: {mean_tpot_ms: 14.23, mean_ttft_ms: 577.9}
  topology:
    model: moonshotai/Kimi-K2.5
    machine: b200
    engines:
      main: {engine: vllm, engine_version: 0.15.1, tensor_parallel_size: 8, max_num_seqs: 8,
        gpu_memory_utilization: 0.95, enable_prefix_caching: false, max_model_len: 9472}
    traffic: {requests: 80, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024}, concurrency: 8}
- source: inferencex
  measured: {mean_tpot_ms: 5.83, mean_ttft_ms: 41.8}
  topology:
    model: nvidia/MiniMax-M2.5-NVFP4
    machine: b300
    engines:
      main: {engine: vllm, engine_version: 0.19.0, tensor_parallel_size: 8, max_num_batched_tokens: 2048,
        gpu_memory_utilization: 0.9, enable_prefix_caching: false, stream_interval: 20, max_model_len: 2304,
        kv_cache_dtype: fp8, max_cudagraph_capture_size: 2048}
    traffic: {requests: 80, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 8}
- source: inferencex
  measured: {mean_tpot_ms: 8.42, mean_ttft_ms: 197.9}
  topology:
    model: MiniMaxAI/MiniMax-M2.5
    machine: h200-sxm
    engines:
      main: {engine: vllm, engine_version: 0.18.0, tensor_parallel_size: 8, enable_expert_parallel: true,
        gpu_memory_utilization: 0.95, enable_prefix_caching: false, max_model_len: 9472}
    traffic: {requests: 40, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024}, concurrency: 4}
- source: inferencex
  measured: {mean_tpot_ms: 10.0, mean_ttft_ms: 268.6}
  topology:
    model: MiniMaxAI/MiniMax-M2.5
    machine: h200-sxm
    engines:
      main: {engine: vllm, engine_version: 0.18.0, tensor_parallel_size: 8, enable_expert_parallel: true,
        gpu_memory_utilization: 0.95, enable_prefix_caching: false, max_model_len: 9472}
    traffic: {requests: 80, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024}, concurrency: 8}
- source: inferencex
  measured: {mean_tpot_ms: 17.41, mean_ttft_ms: 518.7}
  topology:
    model: MiniMaxAI/MiniMax-M2.5
    machine: h200-sxm
    engines:
      main: {engine: vllm, engine_version: 0.18.0, tensor_parallel_size: 8, enable_expert_parallel: true,
        gpu_memory_utilization: 0.95, enable_prefix_caching: false, max_model_len: 9472}
    traffic: {requests: 320, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 32}
- source: inferencex
  measured: {mean_tpot_ms: 19.02, mean_ttft_ms: 529.0}
  topology:
    model: nvidia/DeepSeek-R1-0528-FP4-V2
    machine: b200
    engines:
      main: {engine: trtllm, engine_version: 1.1.0rc2, tensor_parallel_size: 8, max_num_batched_tokens: 8320,
        kv_cache_free_gpu_memory_fraction: 0.8, async_scheduling: true, enable_prefix_caching: false,
        stream_interval: 10, max_model_len: 9472, kv_cache_dtype: fp8, quantization: nvfp4,
        max_cudagraph_capture_size: 512}
    traffic: {requests: 320, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 32}
- source: inferencex
  measured: {mean_tpot_ms: 2.42, mean_ttft_ms: 40.5}
  topology:
    model: openai/gpt-oss-120b
    machine: b200
    engines:
      main: {engine: trtllm, engine_version: 1.2.0rc2, tensor_parallel_size: 4, max_num_seqs: 512,
        max_num_batched_tokens: 20000, kv_cache_free_gpu_memory_fraction: 0.85, async_scheduling: true,
        enable_prefix_caching: false, stream_interval: 20, max_model_len: 2304, kv_cache_dtype: fp8,
        max_cudagraph_capture_size: 4}
    traffic: {requests: 40, input_tokens: {min: 819, max: 1024}, output_tokens: {min: 819, max: 1024}, concurrency: 4}
- source: inferencex
  measured: {mean_tpot_ms: 6.66, mean_ttft_ms: 202.0}
  topology:
    model: openai/gpt-oss-120b
    machine: b200
    engines:
      main: {engine: trtllm, engine_version: 1.2.0rc0, tensor_parallel_size: 4, max_num_seqs: 512,
        max_num_batched_tokens: 20000, kv_cache_free_gpu_memory_fraction: 0.85, async_scheduling: true,
        enable_prefix_caching: false, stream_interval: 20, max_model_len: 9472, kv_cache_dtype: fp8,
        max_cudagraph_capture_size: 64}
    traffic: {requests: 640, input_tokens: {min: 6553, max: 8192}, output_tokens: {min: 819, max: 1024},
      concurrency: 64}
