schema_version: 1
name: kimi-k2.5
notes: Sizes from the config.json of moonshotai/Kimi-K2.5.
model_type: kimi_k2
layers: 61
hidden_size: 7168
attention_heads: 64
kv_heads: 1
head_dim: 128
intermediate_size: 18432
gated_mlp: true
vocab_size: 163840
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
quantization: int4
weight_only: true
scales: {bits: 16, inputs: 32}
unquantized: {attention: true, dense_mlp: true, shared_experts: true}
experts:
  layers: 60
  count: 384
  active: 8
  intermediate_size: 2048
  shared_intermediate_size: 2048
latent_attention: {kv_rank: 512, rope_dim: 64, value_dim: 128, query_rank: 1536}
vision_parameters: 465334272
mtp_layers: 0
remote_code: true
