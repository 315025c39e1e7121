schema_version: 1
name: llama-2-7b
notes: Sizes from the config.json of meta-llama/Llama-2-7b-hf.
model_type: llama
layers: 32
hidden_size: 4096
attention_heads: 32
kv_heads: 32
head_dim: 128
intermediate_size: 11008
gated_mlp: true
vocab_size: 32000
tied_embeddings: false
max_context_tokens: 4096
dtype: float16
