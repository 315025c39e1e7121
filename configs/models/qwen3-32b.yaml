schema_version: 1
name: qwen3-32b
notes: Sizes from the config.json of Qwen/Qwen3-32B.
model_type: qwen3
layers: 64
hidden_size: 5120
attention_heads: 64
kv_heads: 8
head_dim: 128
intermediate_size: 25600
gated_mlp: true
vocab_size: 151936
tied_embeddings: false
max_context_tokens: 40960
dtype: bfloat16
