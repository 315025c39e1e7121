schema_version: 1
name: llama-4-maverick
notes: The sizes of meta-llama/Llama-4-Maverick-17B-128E-Instruct.
model_type: llama4_text
layers: 48
hidden_size: 5120
attention_heads: 40
kv_heads: 8
head_dim: 128
intermediate_size: 16384
gated_mlp: true
vocab_size: 202048
tied_embeddings: false
max_context_tokens: 1048576
dtype: bfloat16
experts:
  layers: 24
  count: 128
  active: 1
  intermediate_size: 8192
  shared_intermediate_size: 8192
window_attention: {layers: 36, tokens: 8192, chunked: true}
vision_parameters: 808845312
mtp_layers: 0
