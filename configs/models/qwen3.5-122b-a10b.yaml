schema_version: 1
name: qwen3.5-122b-a10b
notes: Sizes from the config.json of Qwen/Qwen3.5-122B-A10B.
model_type: qwen3_5_moe_text
layers: 48
hidden_size: 3072
attention_heads: 32
kv_heads: 2
head_dim: 256
gated_mlp: true
vocab_size: 248320
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
experts:
  layers: 48
  count: 256
  active: 8
  intermediate_size: 1024
  shared_intermediate_size: 1024
linear_attention:
  layers: 36
  key_heads: 16
  value_heads: 64
  key_dim: 128
  value_dim: 128
  conv_kernel: 4
  float32_state: true
gated_attention: true
vision_parameters: 446459904
mtp_layers: 1
