schema_version: 1
name: qwen3-next-80b-a3b
notes: Sizes from the config.json of Qwen/Qwen3-Next-80B-A3B-Instruct.
model_type: qwen3_next
layers: 48
hidden_size: 2048
attention_heads: 16
kv_heads: 2
head_dim: 256
gated_mlp: true
vocab_size: 151936
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
experts: {layers: 48, count: 512, active: 10, intermediate_size: 512, shared_intermediate_size: 512}
linear_attention:
  layers: 36
  key_heads: 16
  value_heads: 32
  key_dim: 128
  value_dim: 128
  conv_kernel: 4
  float32_state: false
gated_attention: true
mtp_layers: 1
