schema_version: 1
name: glm-5.2
notes: Sizes from the config.json of zai-org/GLM-5.2.
model_type: glm_moe_dsa
layers: 78
hidden_size: 6144
attention_heads: 64
kv_heads: 1
head_dim: 192
intermediate_size: 12288
gated_mlp: true
vocab_size: 154880
tied_embeddings: false
max_context_tokens: 1048576
dtype: bfloat16
experts:
  layers: [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
           27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48,
           49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70,
           71, 72, 73, 74, 75, 76, 77]
  count: 256
  active: 8
  intermediate_size: 2048
  shared_intermediate_size: 2048
latent_attention: {kv_rank: 512, rope_dim: 64, value_dim: 256, query_rank: 2048}
sparse_attention:
  - layers: [0, 1, 2, 6, 10, 14, 18, 22, 26, 30, 34, 38, 42, 46, 50, 54, 58, 62, 66, 70, 74]
    tokens: 2048
    index_heads: 32
    index_dim: 128
  - layers: [3, 4, 5, 7, 8, 9, 11, 12, 13, 15, 16, 17, 19, 20, 21, 23, 24, 25, 27, 28, 29, 31, 32,
             33, 35, 36, 37, 39, 40, 41, 43, 44, 45, 47, 48, 49, 51, 52, 53, 55, 56, 57, 59, 60, 61,
             63, 64, 65, 67, 68, 69, 71, 72, 73, 75, 76, 77]
    tokens: 2048
mtp_layers: 1
mtp_attention: sparse_attention
