schema_version: 1
name: qwen3.5-27b
notes: Sizes from the config.json of Qwen/Qwen3.5-27B.
model_type: qwen3_5_text
layers: 64
hidden_size: 5120
attention_heads: 24
kv_heads: 4
head_dim: 256
intermediate_size: 17408
gated_mlp: true
vocab_size: 248320
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
linear_attention:
  layers: 48
  key_heads: 16
  value_heads: 48
  key_dim: 128
  value_dim: 128
  conv_kernel: 4
  float32_state: true
gated_attention: true
vision_parameters: 455897088
mtp_layers: 1
