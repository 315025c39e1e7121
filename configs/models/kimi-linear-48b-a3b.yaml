schema_version: 1
name: kimi-linear-48b-a3b
notes: The sizes of moonshotai/Kimi-Linear-48B-A3B-Instruct.
model_type: kimi_linear
layers: 27
hidden_size: 2304
attention_heads: 32
kv_heads: 1
head_dim: 128
intermediate_size: 9216
gated_mlp: true
vocab_size: 163840
tied_embeddings: false
max_context_tokens: 1048576
dtype: bfloat16
experts:
  layers: 26
  count: 256
  active: 8
  intermediate_size: 1024
  shared_intermediate_size: 1024
linear_attention:
  layers: 20
  key_heads: 32
  value_heads: 32
  key_dim: 128
  value_dim: 128
  conv_kernel: 4
  float32_state: true
  decay_rank: 128
  gate_rank: 128
latent_attention: {kv_rank: 512, rope_dim: 64, value_dim: 128}
mtp_layers: 0
remote_code: true
