schema_version: 1
name: qwen3-8b
notes: Sizes from the config.json of Qwen/Qwen3-8B.
model_type: qwen3
layers: 36
hidden_size: 4096
attention_heads: 32
kv_heads: 8
head_dim: 128
intermediate_size: 12288
gated_mlp: true
vocab_size: 151936
tied_embeddings: false
max_context_tokens: 40960
dtype: bfloat16
