# The Hugging Face ids that resolve to a shape in configs/models. `a{b,c}` stands for `ab` and `ac`.
#
# An entry's `format` replaces the shape's own. In 4 bits, it leaves wide what such checkpoints
# usually do (docs/models.md). `with` then replaces single keys, or removes them with null.

formats:
  fp8-blocks: {quantization: fp8, scales: {bits: 32, inputs: 128, outputs: 128}}
  fp8-rows: {quantization: fp8, scales: {bits: 32}}
  fp8-modelopt: {quantization: fp8, quantization_method: modelopt, kv_cache_quantization: fp8}
  fp8-quark: {quantization: fp8, quantization_method: quark}
  mxfp8: {quantization: fp8, scales: {bits: 8, inputs: 32}}
  nvfp4:
    quantization: nvfp4
    quantization_method: modelopt
    scales: {bits: 8, inputs: 16}
    kv_cache_quantization: fp8
  mxfp4: {quantization: mxfp4, quantization_method: quark, scales: {bits: 8, inputs: 32}}
  awq: {quantization: int4, quantization_method: awq, weight_only: true, scales: {bits: 20, inputs: 128}}
  gptq: {quantization: int4, quantization_method: gptq, weight_only: true, scales: {bits: 16, inputs: 128}}
  int4-groups-of-32: {quantization: int4, weight_only: true, scales: {bits: 16, inputs: 32}}

models:
  deepseek-r1:
    - ids: ["deepseek-ai/DeepSeek-R1{,-0528}"]
    - ids: ["nvidia/DeepSeek-R1{,-0528}-{FP4,NVFP4}-v2"]
      format: nvfp4
    - ids: ["nvidia/DeepSeek-R1{,-0528}-{FP4,NVFP4}"]
      format: nvfp4
      with: {unquantized: {attention: true, mtp: true}}
    - ids: ["amd/DeepSeek-R1-0528-MXFP4{,-v2,-Preview}", "amd/DeepSeek-R1-MXFP4{,-Preview}"]
      format: mxfp4
    - ids: [amd/DeepSeek-R1-0528-MXFP4-MTP-MoEFP4]
      format: mxfp4
      with: {unquantized: {attention: true}}
  deepseek-v2-lite:
    - ids: ["deepseek-ai/DeepSeek-V2-Lite{,-Chat}"]
  deepseek-v3:
    - ids: ["deepseek-ai/DeepSeek-V3{,-Base,-0324,.1,.1-Base,.1-Terminus}"]
    - ids: [nvidia/DeepSeek-V3.1-NVFP4]
      format: nvfp4
    - ids: ["nvidia/DeepSeek-V3{,-0324}-{FP4,NVFP4}"]
      format: nvfp4
      with: {unquantized: {attention: true, mtp: true}}
  deepseek-v3.2:
    - ids: ["deepseek-ai/DeepSeek-V3.2{,-Exp,-Speciale}"]
    - ids: [nvidia/DeepSeek-V3.2-NVFP4]
      format: nvfp4
  deepseek-v4-flash:
    - ids: ["deepseek-ai/DeepSeek-V4-Flash{,-DSpark,-0731}"]
    - ids: [sgl-project/DeepSeek-V4-Flash-FP8, deepseek-ai/DeepSeek-V4-Flash-Base]
      format: fp8-blocks
    - ids: [nvidia/DeepSeek-V4-Flash-NVFP4]
      with: {quantization: nvfp4, quantization_method: modelopt, scales: {bits: 8, inputs: 16}}
  deepseek-v4-pro:
    - ids: ["deepseek-ai/DeepSeek-V4-Pro{,-DSpark,-0813}"]
    - ids: [sgl-project/DeepSeek-V4-Pro-FP8, deepseek-ai/DeepSeek-V4-Pro-Base]
      format: fp8-blocks
    - ids: [nvidia/DeepSeek-V4-Pro-NVFP4]
      with: {quantization: nvfp4, quantization_method: modelopt, scales: {bits: 8, inputs: 16}}

  gemma-4-26b-a4b:
    - ids: ["google/gemma-4-26B-A4B{,-it}"]
    - ids: [RedHatAI/gemma-4-26B-A4B-it-FP8-dynamic]
      format: fp8-rows
    - ids: [nvidia/Gemma-4-26B-A4B-NVFP4]
      format: nvfp4
  gemma-4-31b:
    - ids: ["google/gemma-4-31B{,-it}"]
    - ids: [RedHatAI/gemma-4-31B-it-FP8-dynamic]
      format: fp8-rows
    - ids: [nvidia/Gemma-4-31B-IT-NVFP4]
      format: nvfp4

  glm-4.5-air:
    - ids: [zai-org/GLM-4.5-Air]
    - ids: [zai-org/GLM-4.5-Air-FP8]
      format: fp8-rows
    - ids: [cpatonn/GLM-4.5-Air-AWQ-4bit]
      format: int4-groups-of-32
  glm-4.7:
    - ids: ["zai-org/GLM-4.{6,7}"]
    - ids: ["zai-org/GLM-4.{6,7}-FP8"]
      format: fp8-rows
    - ids: [zai-org/GLM-4.5]
      with: {max_context_tokens: 131072}
    - ids: [zai-org/GLM-4.5-FP8]
      format: fp8-rows
      with: {max_context_tokens: 131072}
    - ids: [nvidia/GLM-4.7-NVFP4]
      format: nvfp4
  glm-5:
    - ids: ["zai-org/GLM-5{,.1}"]
    - ids: ["zai-org/GLM-5{,.1}-FP8"]
      format: fp8-blocks
    - ids: ["nvidia/GLM-5{,.1}-NVFP4"]
      format: nvfp4
    - ids: ["amd/GLM-5{,.1}-MXFP4"]
      format: mxfp4
  glm-5.2:
    - ids: [zai-org/GLM-5.2]
    - ids: [zai-org/GLM-5.2-FP8]
      format: fp8-blocks
    - ids: [nvidia/GLM-5.2-NVFP4]
      format: nvfp4
      with: {unquantized: {attention: true, dense_mlp: true, shared_experts: true, mtp: true}}
    - ids: [amd/GLM-5.2-MXFP4]
      format: mxfp4

  gpt-oss-120b:
    - ids: [openai/gpt-oss-120b, amd/gpt-oss-120b-w-mxfp4-a-fp8]
  gpt-oss-20b:
    - ids: [openai/gpt-oss-20b]

  kimi-k2:
    - ids: ["moonshotai/Kimi-K2-{Instruct,Base}"]
    - ids: [moonshotai/Kimi-K2-Instruct-0905]
      with: {max_context_tokens: 262144}
    - ids: [moonshotai/Kimi-K2-Thinking]
      format: int4-groups-of-32
      with: {max_context_tokens: 262144}
    - ids: [nvidia/Kimi-K2-Thinking-NVFP4]
      format: nvfp4
      with: {max_context_tokens: 262144}
  kimi-k2.5:
    - ids: ["moonshotai/Kimi-K2.{5,6,7-Code}"]
    - ids: ["nvidia/Kimi-K2.{5,6}-NVFP4"]
      format: nvfp4
    - ids: ["amd/Kimi-K2.{5,6}-MXFP4"]
      format: mxfp4
  kimi-k3:
    - ids: [moonshotai/Kimi-K3]
  kimi-linear-48b-a3b:
    - ids: ["moonshotai/Kimi-Linear-48B-A3B-{Instruct,Base}"]

  llama-2-70b:
    - ids: ["meta-llama/Llama-2-70b{,-chat}-hf"]
  llama-2-7b:
    - ids: ["meta-llama/Llama-2-7b{,-chat}-hf"]
  llama-3.1-405b:
    - ids: ["meta-llama/{,Meta-}Llama-3.1-405B{,-Instruct}"]
    - ids: ["meta-llama/{,Meta-}Llama-3.1-405B{,-Instruct}-FP8"]
      format: fp8-rows
      with: {unquantized: {attention: true, dense_mlp: [0, 125]}}
    - ids: [nvidia/Llama-3.1-405B-Instruct-FP8]
      format: fp8-modelopt
    - ids: [amd/Llama-3.1-405B-Instruct-FP8-KV]
      format: fp8-quark
    - ids: ["nvidia/Llama-3.1-405B-Instruct-{FP4,NVFP4}"]
      format: nvfp4
  llama-3.1-70b:
    - ids: ["meta-llama/{,Meta-}Llama-3.1-70B{,-Instruct}"]
    - ids: [nvidia/Llama-3.1-70B-Instruct-FP8]
      format: fp8-modelopt
    - ids: [amd/Llama-3.1-70B-Instruct-FP8-KV]
      format: fp8-quark
    - ids: [hugging-quants/Meta-Llama-3.1-70B-Instruct-AWQ-INT4]
      format: awq
      with: {dtype: float16}
  llama-3.1-8b:
    - ids: ["meta-llama/{,Meta-}Llama-3.1-8B{,-Instruct}", deepseek-ai/DeepSeek-R1-Distill-Llama-8B]
    - ids: ["meta-llama/Meta-Llama-3-8B{,-Instruct}"]
      with: {max_context_tokens: 8192}
    - ids: [nvidia/Llama-3.1-8B-Instruct-FP8]
      format: fp8-modelopt
    - ids: [amd/Llama-3.1-8B-Instruct-FP8-KV]
      format: fp8-quark
    - ids: ["nvidia/Llama-3.1-8B-Instruct-{FP4,NVFP4}"]
      format: nvfp4
    - ids: [hugging-quants/Meta-Llama-3.1-8B-Instruct-AWQ-INT4]
      format: awq
      with: {dtype: float16}
  llama-3.2-1b:
    - ids: ["meta-llama/Llama-3.2-1B{,-Instruct}"]
  llama-3.2-3b:
    - ids: ["meta-llama/Llama-3.2-3B{,-Instruct}"]
  llama-3.3-70b:
    - ids: [meta-llama/Llama-3.3-70B-Instruct, deepseek-ai/DeepSeek-R1-Distill-Llama-70B]
    - ids: [nvidia/Llama-3.3-70B-Instruct-FP8]
      format: fp8-modelopt
    - ids: [amd/Llama-3.3-70B-Instruct-FP8-KV]
      format: fp8-quark
    - ids: [RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic]
      format: fp8-rows
    - ids: ["nvidia/Llama-3.3-70B-Instruct-{FP4,NVFP4}"]
      format: nvfp4
    - ids: [amd/Llama-3.3-70B-Instruct-MXFP4-Preview]
      format: mxfp4
    - ids: [ibnzterrell/Meta-Llama-3.3-70B-Instruct-AWQ-INT4]
      format: awq
      with: {dtype: float16}
  llama-3.3-nemotron-super-49b:
    - ids: [nvidia/Llama-3_3-Nemotron-Super-49B-v1]
  llama-4-maverick:
    - ids: [meta-llama/Llama-4-Maverick-17B-128E-Instruct]
    - ids: [meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8]
      format: fp8-rows
      with: {unquantized: {attention: true, dense_mlp: true, shared_experts: true}}
    - ids: [nvidia/Llama-4-Maverick-17B-128E-Instruct-FP8]
      format: fp8-modelopt
  llama-4-scout:
    - ids: [meta-llama/Llama-4-Scout-17B-16E-Instruct]
    - ids: [RedHatAI/Llama-4-Scout-17B-16E-Instruct-FP8-dynamic]
      format: fp8-rows
      with: {unquantized: {attention: true}}
    - ids: [nvidia/Llama-4-Scout-17B-16E-Instruct-FP8]
      format: fp8-modelopt
    - ids: ["nvidia/Llama-4-Scout-17B-16E-Instruct-{FP4,NVFP4}"]
      format: nvfp4

  mimo-v2-flash:
    - ids: [XiaomiMiMo/MiMo-V2-Flash]

  minimax-m2.5:
    - ids: ["MiniMaxAI/MiniMax-M2{,.1,.5}"]
    - ids: [MiniMaxAI/MiniMax-M2.7]
      with: {max_context_tokens: 204800}
    - ids: ["nvidia/MiniMax-M2.{5,7}-NVFP4"]
      format: nvfp4
    - ids: ["amd/MiniMax-M2.{1,5,7}-MXFP4"]
      format: mxfp4
  minimax-m3:
    - ids: [MiniMaxAI/MiniMax-M3]
    - ids: [MiniMaxAI/MiniMax-M3-MXFP8]
      format: mxfp8
    - ids: [amd/MiniMax-M3-MXFP4]
      format: mxfp4
    - ids: [nvidia/MiniMax-M3-NVFP4]
      format: nvfp4
      with:
        kv_cache_quantization: null
        unquantized: {mtp: true}
        formats:
          - quantization: fp8
            scales: {bits: 8, inputs: 32}
            parts: {attention: true, dense_mlp: true, shared_experts: true}

  mistral-7b:
    - ids: ["mistralai/Mistral-7B{,-Instruct}-v0.1"]
    - ids: ["mistralai/Mistral-7B{,-Instruct}-v0.3"]
      with: {window_attention: null, vocab_size: 32768}
  mistral-nemo-12b:
    - ids: ["mistralai/Mistral-Nemo-{Instruct,Base}-2407"]
  mixtral-8x22b:
    - ids: ["mistralai/Mixtral-8x22B{,-Instruct}-v0.1"]
  mixtral-8x7b:
    - ids: ["mistralai/Mixtral-8x7B{,-Instruct}-v0.1"]

  nemotron-3-nano-30b-a3b:
    - ids: ["nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B{,-Base}-BF16"]
    # The attention layers stay wide, and so do the Mamba layers just before them.
    - ids: [nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-FP8]
      format: fp8-modelopt
      with: {unquantized: {attention: true, mamba: [4, 11, 18, 25, 32, 41]}}
    - ids: [nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-NVFP4]
      format: nvfp4
      with: {unquantized: {attention: true, mamba: [4, 11, 18, 25, 32, 41]}}
    - ids: [nvidia/NVIDIA-Nemotron-3.5-Lightning-30B-A3B-BF16]
      with: {name: nemotron-3.5-lightning-30b-a3b, max_context_tokens: 1048576, mtp_layers: 1}
    - ids: [nvidia/NVIDIA-Nemotron-3.5-Lightning-30B-A3B-NVFP4]
      format: nvfp4
      with:
        name: nemotron-3.5-lightning-30b-a3b
        max_context_tokens: 1048576
        mtp_layers: 1
        weight_only: true
        unquantized: {attention: true, mtp: true}
        formats:
          - {quantization: nvfp4, weight_only: true, parts: {lm_head: true}}
          - {quantization: fp8, parts: {mamba: true}}
  nemotron-3-super-120b-a12b:
    - ids: ["nvidia/NVIDIA-Nemotron-3-Super-120B-A12B{,-Base}-BF16"]
    - ids: [nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-FP8]
      format: fp8-modelopt
    - ids: [nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-NVFP4]
      format: nvfp4

  qwen2.5-32b:
    - ids: ["Qwen/Qwen2.5{,-Coder}-32B-Instruct"]
    - ids: [Qwen/Qwen2.5-32B, deepseek-ai/DeepSeek-R1-Distill-Qwen-32B]
      with: {max_context_tokens: 131072}
  qwen2.5-72b:
    - ids: [Qwen/Qwen2.5-72B-Instruct]
  qwen2.5-7b:
    - ids: ["Qwen/Qwen2.5{,-Coder}-7B-Instruct"]

  qwen3-0.6b:
    - ids: [Qwen/Qwen3-0.6B]
    - {ids: [Qwen/Qwen3-0.6B-FP8], format: fp8-blocks}
  qwen3-1.7b:
    - ids: [Qwen/Qwen3-1.7B]
    - {ids: [Qwen/Qwen3-1.7B-FP8], format: fp8-blocks}
  qwen3-4b:
    - ids: [Qwen/Qwen3-4B]
    - {ids: [Qwen/Qwen3-4B-FP8], format: fp8-blocks}
    - ids: ["Qwen/Qwen3-4B-{Instruct,Thinking}-2507"]
      with: {max_context_tokens: 262144}
  qwen3-8b:
    - ids: [Qwen/Qwen3-8B]
    - {ids: [Qwen/Qwen3-8B-FP8], format: fp8-blocks}
    - {ids: ["nvidia/Qwen3-8B-{FP4,NVFP4}"], format: nvfp4}
    - {ids: [Qwen/Qwen3-8B-AWQ], format: awq, with: {dtype: float16}}
  qwen3-14b:
    - ids: [Qwen/Qwen3-14B]
    - {ids: [Qwen/Qwen3-14B-FP8], format: fp8-blocks}
    - {ids: ["nvidia/Qwen3-14B-{FP4,NVFP4}"], format: nvfp4}
    - {ids: [Qwen/Qwen3-14B-AWQ], format: awq, with: {dtype: float16}}
  qwen3-32b:
    - ids: [Qwen/Qwen3-32B]
    - {ids: [Qwen/Qwen3-32B-FP8], format: fp8-blocks}
    - {ids: ["nvidia/Qwen3-32B-{FP4,NVFP4}"], format: nvfp4}
    - {ids: [Qwen/Qwen3-32B-AWQ], format: awq, with: {dtype: float16}}
  qwen3-30b-a3b:
    - ids: [Qwen/Qwen3-30B-A3B]
    - {ids: [Qwen/Qwen3-30B-A3B-FP8], format: fp8-blocks}
    - {ids: ["nvidia/Qwen3-30B-A3B-{FP4,NVFP4}"], format: nvfp4}
    - ids: ["Qwen/Qwen3-30B-A3B-{Instruct,Thinking}-2507", Qwen/Qwen3-Coder-30B-A3B-Instruct]
      with: {max_context_tokens: 262144}
    - ids: ["Qwen/Qwen3-30B-A3B-{Instruct,Thinking}-2507-FP8", Qwen/Qwen3-Coder-30B-A3B-Instruct-FP8]
      format: fp8-blocks
      with: {max_context_tokens: 262144}
    - ids: [QuantTrio/Qwen3-Coder-30B-A3B-Instruct-AWQ]
      format: awq
      with: {max_context_tokens: 262144}
  qwen3-235b-a22b:
    - ids: [Qwen/Qwen3-235B-A22B]
    - {ids: [Qwen/Qwen3-235B-A22B-FP8], format: fp8-blocks}
    - {ids: [nvidia/Qwen3-235B-A22B-FP8], format: fp8-modelopt}
    - {ids: ["nvidia/Qwen3-235B-A22B-{FP4,NVFP4}"], format: nvfp4}
    - ids: ["Qwen/Qwen3-235B-A22B-{Instruct,Thinking}-2507"]
      with: {max_context_tokens: 262144}
    - ids: ["Qwen/Qwen3-235B-A22B-{Instruct,Thinking}-2507-FP8"]
      format: fp8-blocks
      with: {max_context_tokens: 262144}
    - ids: ["nvidia/Qwen3-235B-A22B-{Instruct,Thinking}-2507-NVFP4"]
      format: nvfp4
      with: {max_context_tokens: 262144}
  qwen3-coder-480b-a35b:
    - ids: [Qwen/Qwen3-Coder-480B-A35B-Instruct]
    - {ids: [Qwen/Qwen3-Coder-480B-A35B-Instruct-FP8], format: fp8-blocks}
    - {ids: [nvidia/Qwen3-Coder-480B-A35B-Instruct-NVFP4], format: nvfp4}
  qwen3-next-80b-a3b:
    - ids: ["Qwen/Qwen3-Next-80B-A3B-{Instruct,Thinking}"]
    - {ids: ["Qwen/Qwen3-Next-80B-A3B-{Instruct,Thinking}-FP8"], format: fp8-blocks}
    - {ids: ["nvidia/Qwen3-Next-80B-A3B-{Instruct,Thinking}-NVFP4"], format: nvfp4}
    - {ids: [Qwen/Qwen3-Coder-Next], with: {mtp_layers: 0}}
    - {ids: [Qwen/Qwen3-Coder-Next-FP8], format: fp8-blocks, with: {mtp_layers: 0}}

  qwen3-vl-2b:
    - ids: ["Qwen/Qwen3-VL-2B-{Instruct,Thinking}"]
    - {ids: ["Qwen/Qwen3-VL-2B-{Instruct,Thinking}-FP8"], format: fp8-blocks}
  qwen3-vl-8b:
    - ids: ["Qwen/Qwen3-VL-8B-{Instruct,Thinking}"]
    - {ids: ["Qwen/Qwen3-VL-8B-{Instruct,Thinking}-FP8"], format: fp8-blocks}
  qwen3-vl-32b:
    - ids: ["Qwen/Qwen3-VL-32B-{Instruct,Thinking}"]
    - {ids: ["Qwen/Qwen3-VL-32B-{Instruct,Thinking}-FP8"], format: fp8-blocks}
  qwen3-vl-30b-a3b:
    - ids: ["Qwen/Qwen3-VL-30B-A3B-{Instruct,Thinking}"]
    - {ids: ["Qwen/Qwen3-VL-30B-A3B-{Instruct,Thinking}-FP8"], format: fp8-blocks}
  qwen3-vl-235b-a22b:
    - ids: ["Qwen/Qwen3-VL-235B-A22B-{Instruct,Thinking}"]
    - {ids: ["Qwen/Qwen3-VL-235B-A22B-{Instruct,Thinking}-FP8"], format: fp8-blocks}
    - {ids: [nvidia/Qwen3-VL-235B-A22B-Instruct-NVFP4], format: nvfp4}

  qwen3.5-9b:
    - ids: [Qwen/Qwen3.5-9B]
  qwen3.5-27b:
    - ids: ["Qwen/Qwen3.{5,6}-27B"]
    - {ids: ["Qwen/Qwen3.{5,6}-27B-FP8"], format: fp8-blocks}
  qwen3.5-35b-a3b:
    - ids: ["Qwen/Qwen3.{5,6}-35B-A3B"]
    - {ids: ["Qwen/Qwen3.{5,6}-35B-A3B-FP8"], format: fp8-blocks}
    - {ids: [Qwen/Qwen3.5-35B-A3B-GPTQ-Int4], format: gptq}
    - ids: [nvidia/Qwen3.6-35B-A3B-NVFP4]
      format: nvfp4
      with:
        weight_only: true
        unquantized: {mtp: true}
        formats:
          - {quantization: nvfp4, weight_only: true, parts: {lm_head: true}}
          - {quantization: fp8, parts: {attention: true, linear_attention: true}}
  qwen3.5-122b-a10b:
    - ids: [Qwen/Qwen3.5-122B-A10B]
    - {ids: [Qwen/Qwen3.5-122B-A10B-FP8], format: fp8-blocks}
    - {ids: [Qwen/Qwen3.5-122B-A10B-GPTQ-Int4], format: gptq}
    - {ids: [nvidia/Qwen3.5-122B-A10B-NVFP4], format: nvfp4}
  qwen3.5-397b-a17b:
    - ids: [Qwen/Qwen3.5-397B-A17B]
    - {ids: [Qwen/Qwen3.5-397B-A17B-FP8], format: fp8-blocks}
    - {ids: [Qwen/Qwen3.5-397B-A17B-GPTQ-Int4], format: gptq}
    - {ids: [nvidia/Qwen3.5-397B-A17B-NVFP4], format: nvfp4}
    - {ids: [amd/Qwen3.5-397B-A17B-MXFP4], format: mxfp4}

  step-3.7-flash:
    - ids: [stepfun-ai/Step-3.7-Flash]
    - {ids: [stepfun-ai/Step-3.7-Flash-FP8], format: fp8-blocks}
    - {ids: [stepfun-ai/Step-3.7-Flash-NVFP4], format: nvfp4}
    - ids: [stepfun-ai/Step-3.5-Flash]
      with: {name: step-3.5-flash, model_type: step3p5, vision_parameters: null}
    - ids: [stepfun-ai/Step-3.5-Flash-FP8]
      format: fp8-blocks
      with: {name: step-3.5-flash, model_type: step3p5, vision_parameters: null}
