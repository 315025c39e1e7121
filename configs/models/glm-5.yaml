schema_version: 1
name: glm-5
notes: Sizes from the config.json of zai-org/GLM-5.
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
max_context_tokens: 202752
dtype: bfloat16
experts:
  layers: 75
  count: 256
  active: 8
  intermediate_size: 2048
  shared_intermediate_size: 2048
latent_attention: {kv_rank: 512, rope_dim: 64, value_dim: 256, query_rank: 2048}
sparse_attention: {layers: 78, tokens: 2048, index_heads: 32, index_dim: 128}
mtp_layers: 1
mtp_attention: sparse_attention
