schema_version: 1
name: qwen3-4b
notes: The sizes of Qwen/Qwen3-4B.
model_type: qwen3
layers: 36
hidden_size: 2560
attention_heads: 32
kv_heads: 8
head_dim: 128
intermediate_size: 9728
gated_mlp: true
vocab_size: 151936
tied_embeddings: true
max_context_tokens: 40960
dtype: bfloat16
mtp_layers: 0
