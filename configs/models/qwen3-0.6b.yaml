schema_version: 1
name: qwen3-0.6b
notes: Sizes from the config.json of Qwen/Qwen3-0.6B.
model_type: qwen3
layers: 28
hidden_size: 1024
attention_heads: 16
kv_heads: 8
head_dim: 128
intermediate_size: 3072
gated_mlp: true
vocab_size: 151936
tied_embeddings: true
max_context_tokens: 40960
dtype: bfloat16
mtp_layers: 0
