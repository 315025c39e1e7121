schema_version: 1
name: llama-3.3-nemotron-super-49b
notes: Sizes from the config.json of nvidia/Llama-3_3-Nemotron-Super-49B-v1.
model_type: nemotron-nas
layers: 80
hidden_size: 8192
attention_heads: 64
kv_heads: 8
head_dim: 128
intermediate_size: 14336
gated_mlp: true
vocab_size: 128256
tied_embeddings: false
max_context_tokens: 131072
dtype: bfloat16
dense_mlp:
  - layers: [1, 2, 3, 4, 5, 8, 9, 10, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
             27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 46, 52, 71, 72, 73, 74, 75,
             76, 77, 78, 79]
    intermediate_size: 28672
  - {layers: [11], intermediate_size: 17920}
  - {layers: [42, 45, 47, 49, 50, 51, 53, 56, 60, 61], intermediate_size: 7168}
  - {layers: [54, 55, 57, 58, 59, 64, 65, 68], intermediate_size: 5632}
  - {layers: [62, 63, 66, 67, 69, 70], intermediate_size: 2816}
no_attention:
  layers: [6, 7, 11, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62,
           63, 64, 65, 66, 67, 68, 69, 70]
mtp_layers: 0
remote_code: true
