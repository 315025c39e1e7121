schema_version: 1
name: qwen3-1.7b
notes: Sizes from the config.json of Qwen/Qwen3-1.7B.
model_type: qwen3
layers: 28
hidden_size: 2048
attention_heads: 16
kv_heads: 8
head_dim: 128
intermediate_size: 6144
gated_mlp: true
vocab_size: 151936
tied_embeddings: true
max_context_tokens: 40960
dtype: bfloat16
mtp_layers: 0
