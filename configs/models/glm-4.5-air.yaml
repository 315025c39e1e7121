schema_version: 1
name: glm-4.5-air
notes: Sizes from the config.json of zai-org/GLM-4.5-Air.
model_type: glm4_moe
layers: 46
hidden_size: 4096
attention_heads: 96
kv_heads: 8
head_dim: 128
intermediate_size: 10944
gated_mlp: true
vocab_size: 151552
tied_embeddings: false
max_context_tokens: 131072
dtype: bfloat16
experts:
  layers: 45
  count: 128
  active: 8
  intermediate_size: 1408
  shared_intermediate_size: 1408
mtp_layers: 1
