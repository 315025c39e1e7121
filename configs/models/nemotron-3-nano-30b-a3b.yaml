schema_version: 1
name: nemotron-3-nano-30b-a3b
notes: Sizes from the config.json of nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16.
model_type: nemotron_h
layers: 52
hidden_size: 2688
attention_heads: 32
kv_heads: 2
head_dim: 128
gated_mlp: false
vocab_size: 131072
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
dense_mlp:
  layers: [0, 2, 4, 5, 7, 9, 11, 12, 14, 16, 18, 19, 21, 23, 25, 26, 28, 30, 32, 33, 35, 37, 39, 41,
           42, 44, 46, 48, 50]
  intermediate_size: 0
experts:
  layers: [1, 3, 6, 8, 10, 13, 15, 17, 20, 22, 24, 27, 29, 31, 34, 36, 38, 40, 43, 45, 47, 49, 51]
  count: 128
  active: 6
  intermediate_size: 1856
  shared_intermediate_size: 3712
mamba:
  layers: [0, 2, 4, 7, 9, 11, 14, 16, 18, 21, 23, 25, 28, 30, 32, 35, 37, 39, 41, 44, 46, 48, 50]
  heads: 64
  head_dim: 64
  groups: 8
  state_size: 128
  conv_kernel: 4
  float32_state: true
no_attention:
  layers: [1, 3, 6, 8, 10, 13, 15, 17, 20, 22, 24, 27, 29, 31, 34, 36, 38, 40, 43, 45, 47, 49, 51]
mtp_layers: 0
remote_code: true
