schema_version: 1
name: mixtral-8x7b
notes: Sizes from the config.json of mistralai/Mixtral-8x7B-v0.1.
model_type: mixtral
layers: 32
hidden_size: 4096
attention_heads: 32
kv_heads: 8
head_dim: 128
gated_mlp: true
vocab_size: 32000
tied_embeddings: false
max_context_tokens: 32768
dtype: bfloat16
experts:
  layers: 32
  count: 8
  active: 2
  intermediate_size: 14336
mtp_layers: 0
