schema_version: 1
name: gemma-4-26b-a4b
notes: Sizes from the config.json of google/gemma-4-26B-A4B.
model_type: gemma4_text
layers: 30
hidden_size: 2816
attention_heads: 16
kv_heads: 2
head_dim: 512
gated_mlp: true
vocab_size: 262144
tied_embeddings: true
max_context_tokens: 262144
dtype: bfloat16
experts: {layers: 30, count: 128, active: 8, intermediate_size: 704, shared_intermediate_size: 2112}
window_attention: {layers: 25, tokens: 1024, kv_heads: 8, head_dim: 256}
vision_parameters: 544942080
mtp_layers: 0
