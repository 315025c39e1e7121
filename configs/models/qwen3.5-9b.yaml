schema_version: 1
name: qwen3.5-9b
notes: The sizes of Qwen/Qwen3.5-9B.
model_type: qwen3_5_text
layers: 32
hidden_size: 4096
attention_heads: 16
kv_heads: 4
head_dim: 256
intermediate_size: 12288
gated_mlp: true
vocab_size: 248320
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
linear_attention:
  layers: 24
  key_heads: 16
  value_heads: 32
  key_dim: 128
  value_dim: 128
  conv_kernel: 4
  float32_state: true
gated_attention: true
vision_parameters: 451178496
mtp_layers: 1
