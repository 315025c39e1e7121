schema_version: 1
name: mistral-7b
notes: Sizes from the config.json of mistralai/Mistral-7B-v0.1.
model_type: mistral
layers: 32
hidden_size: 4096
attention_heads: 32
kv_heads: 8
head_dim: 128
intermediate_size: 14336
gated_mlp: true
vocab_size: 32000
tied_embeddings: false
max_context_tokens: 32768
dtype: bfloat16
window_attention: {layers: 32, tokens: 4096}
