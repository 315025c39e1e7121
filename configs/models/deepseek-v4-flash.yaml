schema_version: 1
name: deepseek-v4-flash
notes: Sizes from the config.json of deepseek-ai/DeepSeek-V4-Flash.
model_type: deepseek_v4
layers: 43
hidden_size: 4096
attention_heads: 64
kv_heads: 1
head_dim: 512
gated_mlp: true
vocab_size: 129280
tied_embeddings: false
max_context_tokens: 1048576
dtype: bfloat16
quantization: mxfp4
scales: {bits: 8, inputs: 32}
formats:
  - quantization: fp8
    scales: {bits: 32, inputs: 128, outputs: 128}
    parts: {attention: true, shared_experts: true}
kv_cache_quantization: fp8
experts:
  layers: 43
  count: 256
  active: 6
  intermediate_size: 2048
  shared_intermediate_size: 2048
shared_kv_attention:
  query_rank: 1024
  rope_dim: 64
  output_groups: 8
  output_rank: 1024
  local_tokens: 128
compressed_attention:
  - layers: [2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 42]
    ratio: 4
    overlaps: true
    entries: 512
    index_heads: 64
    index_dim: 128
  - layers: [3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31, 33, 35, 37, 39, 41]
    ratio: 128
mtp_layers: 1
residual_streams: 4
