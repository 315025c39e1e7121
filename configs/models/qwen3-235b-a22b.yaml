schema_version: 1
name: qwen3-235b-a22b
notes: Sizes from the config.json of Qwen/Qwen3-235B-A22B.
model_type: qwen3_moe
layers: 94
hidden_size: 4096
attention_heads: 64
kv_heads: 4
head_dim: 128
gated_mlp: true
vocab_size: 151936
tied_embeddings: false
max_context_tokens: 40960
dtype: bfloat16
experts:
  layers: 94
  count: 128
  active: 8
  intermediate_size: 1536
mtp_layers: 0
