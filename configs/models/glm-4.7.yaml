schema_version: 1
name: glm-4.7
notes: Sizes from the config.json of zai-org/GLM-4.7.
model_type: glm4_moe
layers: 92
hidden_size: 5120
attention_heads: 96
kv_heads: 8
head_dim: 128
intermediate_size: 12288
gated_mlp: true
vocab_size: 151552
tied_embeddings: false
max_context_tokens: 202752
dtype: bfloat16
experts:
  layers: 89
  count: 160
  active: 8
  intermediate_size: 1536
  shared_intermediate_size: 1536
mtp_layers: 1
