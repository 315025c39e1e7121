schema_version: 1
name: llama-2-70b
notes: Sizes from the config.json of meta-llama/Llama-2-70b-hf.
model_type: llama
layers: 80
hidden_size: 8192
attention_heads: 64
kv_heads: 8
head_dim: 128
intermediate_size: 28672
gated_mlp: true
vocab_size: 32000
tied_embeddings: false
max_context_tokens: 4096
dtype: float16
