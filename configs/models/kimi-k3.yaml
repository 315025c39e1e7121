schema_version: 1
name: kimi-k3
notes: Sizes from the config.json of moonshotai/Kimi-K3.
model_type: kimi_linear
layers: 93
hidden_size: 7168
attention_heads: 96
kv_heads: 1
head_dim: 128
intermediate_size: 33792
gated_mlp: true
vocab_size: 163840
tied_embeddings: false
max_context_tokens: 1048576
dtype: bfloat16
quantization: mxfp4
weight_only: true
scales: {bits: 8, inputs: 32}
unquantized: {attention: true, dense_mlp: true, linear_attention: true, shared_experts: true}
experts:
  layers: 92
  count: 896
  active: 16
  intermediate_size: 3072
  shared_intermediate_size: 6144
  latent_size: 3584
linear_attention:
  layers: 69
  key_heads: 96
  value_heads: 96
  key_dim: 128
  value_dim: 128
  conv_kernel: 4
  float32_state: true
  decay_rank: 128
gated_attention: true
latent_attention: {kv_rank: 512, rope_dim: 64, value_dim: 128, query_rank: 1536}
vision_parameters: 442499072
mtp_layers: 0
remote_code: true
