schema_version: 1
name: qwen2.5-72b
notes: The sizes of Qwen/Qwen2.5-72B-Instruct.
model_type: qwen2
layers: 80
hidden_size: 8192
attention_heads: 64
kv_heads: 8
head_dim: 128
intermediate_size: 29568
gated_mlp: true
vocab_size: 152064
tied_embeddings: false
max_context_tokens: 32768
dtype: bfloat16
mtp_layers: 0
