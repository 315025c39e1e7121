schema_version: 1
name: qwen3-14b
notes: Sizes from the config.json of Qwen/Qwen3-14B.
model_type: qwen3
layers: 40
hidden_size: 5120
attention_heads: 40
kv_heads: 8
head_dim: 128
intermediate_size: 17408
gated_mlp: true
vocab_size: 151936
tied_embeddings: false
max_context_tokens: 40960
dtype: bfloat16
