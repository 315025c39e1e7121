schema_version: 1
name: nemotron-3-super-120b-a12b
notes: The sizes of nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-BF16.
model_type: nemotron_h
layers: 88
hidden_size: 4096
attention_heads: 32
kv_heads: 2
head_dim: 128
gated_mlp: false
vocab_size: 131072
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
dense_mlp:
  layers: [0, 2, 4, 6, 7, 9, 11, 13, 15, 16, 18, 20, 22, 24, 25, 27, 29, 31, 33, 35, 36, 38, 40, 42,
           44, 46, 47, 49, 51, 53, 55, 57, 58, 60, 62, 64, 66, 68, 69, 71, 73, 75, 77, 78, 80, 82,
           84, 86]
  intermediate_size: 0
experts:
  layers: [1, 3, 5, 8, 10, 12, 14, 17, 19, 21, 23, 26, 28, 30, 32, 34, 37, 39, 41, 43, 45, 48, 50,
           52, 54, 56, 59, 61, 63, 65, 67, 70, 72, 74, 76, 79, 81, 83, 85, 87]
  count: 512
  active: 22
  intermediate_size: 2688
  shared_intermediate_size: 5376
  latent_size: 1024
mamba:
  layers: [0, 2, 4, 6, 9, 11, 13, 15, 18, 20, 22, 24, 27, 29, 31, 33, 35, 38, 40, 42, 44, 46, 49,
           51, 53, 55, 57, 60, 62, 64, 66, 68, 71, 73, 75, 77, 80, 82, 84, 86]
  heads: 128
  head_dim: 64
  groups: 8
  state_size: 128
  conv_kernel: 4
  float32_state: true
no_attention:
  layers: [1, 3, 5, 8, 10, 12, 14, 17, 19, 21, 23, 26, 28, 30, 32, 34, 37, 39, 41, 43, 45, 48, 50,
           52, 54, 56, 59, 61, 63, 65, 67, 70, 72, 74, 76, 79, 81, 83, 85, 87]
mtp_layers: 1
remote_code: true
