schema_version: 1
name: mistral-nemo-12b
notes: Sizes from the config.json of mistralai/Mistral-Nemo-Instruct-2407.
model_type: mistral
layers: 40
hidden_size: 5120
attention_heads: 32
kv_heads: 8
head_dim: 128
intermediate_size: 14336
gated_mlp: true
vocab_size: 131072
tied_embeddings: false
max_context_tokens: 131072
dtype: bfloat16
