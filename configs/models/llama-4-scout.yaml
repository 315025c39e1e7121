schema_version: 1
name: llama-4-scout
notes: Sizes from the config.json of meta-llama/Llama-4-Scout-17B-16E-Instruct.
model_type: llama4_text
layers: 48
hidden_size: 5120
attention_heads: 40
kv_heads: 8
head_dim: 128
gated_mlp: true
vocab_size: 202048
tied_embeddings: false
max_context_tokens: 10485760
dtype: bfloat16
window_attention: {layers: 36, tokens: 8192, chunked: true}
experts:
  layers: 48
  count: 16
  active: 1
  intermediate_size: 8192
  shared_intermediate_size: 8192
vision_parameters: 808845312
mtp_layers: 0
