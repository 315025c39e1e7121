schema_version: 1
name: llama-3.1-8b
notes: Sizes from the config.json of meta-llama/Llama-3.1-8B.
model_type: llama
layers: 32
hidden_size: 4096
attention_heads: 32
kv_heads: 8
head_dim: 128
intermediate_size: 14336
gated_mlp: true
vocab_size: 128256
tied_embeddings: false
max_context_tokens: 131072
dtype: bfloat16
