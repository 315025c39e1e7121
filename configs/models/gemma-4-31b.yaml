schema_version: 1
name: gemma-4-31b
notes: The sizes of google/gemma-4-31B-it.
model_type: gemma4_text
layers: 60
hidden_size: 5376
attention_heads: 32
kv_heads: 4
head_dim: 512
intermediate_size: 21504
gated_mlp: true
vocab_size: 262144
tied_embeddings: true
max_context_tokens: 262144
dtype: bfloat16
window_attention: {layers: 50, tokens: 1024, kv_heads: 16, head_dim: 256}
vision_parameters: 544942080
mtp_layers: 0
