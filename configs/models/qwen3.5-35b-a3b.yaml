schema_version: 1
name: qwen3.5-35b-a3b
notes: Sizes from the config.json of Qwen/Qwen3.5-35B-A3B.
model_type: qwen3_5_moe_text
layers: 40
hidden_size: 2048
attention_heads: 16
kv_heads: 2
head_dim: 256
gated_mlp: true
vocab_size: 248320
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
gated_attention: true
linear_attention:
  layers: 30
  key_heads: 16
  value_heads: 32
  key_dim: 128
  value_dim: 128
  conv_kernel: 4
  float32_state: true
experts:
  layers: 40
  count: 256
  active: 8
  intermediate_size: 512
  shared_intermediate_size: 512
vision_parameters: 411070464
mtp_layers: 1
