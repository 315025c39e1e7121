schema_version: 1
name: qwen2.5-32b
notes: The sizes of Qwen/Qwen2.5-32B-Instruct.
model_type: qwen2
layers: 64
hidden_size: 5120
attention_heads: 40
kv_heads: 8
head_dim: 128
intermediate_size: 27648
gated_mlp: true
vocab_size: 152064
tied_embeddings: false
max_context_tokens: 32768
dtype: bfloat16
mtp_layers: 0
