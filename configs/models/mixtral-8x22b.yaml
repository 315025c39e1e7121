schema_version: 1
name: mixtral-8x22b
notes: Sizes from the config.json of mistralai/Mixtral-8x22B-v0.1.
model_type: mixtral
layers: 56
hidden_size: 6144
attention_heads: 48
kv_heads: 8
head_dim: 128
gated_mlp: true
vocab_size: 32000
tied_embeddings: false
max_context_tokens: 65536
dtype: bfloat16
experts:
  layers: 56
  count: 8
  active: 2
  intermediate_size: 16384
mtp_layers: 0
