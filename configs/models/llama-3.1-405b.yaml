schema_version: 1
name: llama-3.1-405b
notes: Sizes from the config.json of meta-llama/Llama-3.1-405B.
model_type: llama
layers: 126
hidden_size: 16384
attention_heads: 128
kv_heads: 8
head_dim: 128
intermediate_size: 53248
gated_mlp: true
vocab_size: 128256
tied_embeddings: false
max_context_tokens: 131072
dtype: bfloat16
