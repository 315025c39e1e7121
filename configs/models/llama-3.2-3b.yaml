schema_version: 1
name: llama-3.2-3b
notes: The sizes of meta-llama/Llama-3.2-3B.
model_type: llama
layers: 28
hidden_size: 3072
attention_heads: 24
kv_heads: 8
head_dim: 128
intermediate_size: 8192
gated_mlp: true
vocab_size: 128256
tied_embeddings: true
max_context_tokens: 131072
dtype: bfloat16
mtp_layers: 0
