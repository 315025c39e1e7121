schema_version: 1
name: kimi-k2
notes: Sizes from the config.json of moonshotai/Kimi-K2-Instruct.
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
max_context_tokens: 131072
dtype: bfloat16
quantization: fp8
scales: {bits: 32, inputs: 128, outputs: 128}
latent_attention: {query_rank: 1536, kv_rank: 512, rope_dim: 64, value_dim: 128}
experts:
  layers: 60
  count: 384
  active: 8
  intermediate_size: 2048
  shared_intermediate_size: 2048
mtp_layers: 0
remote_code: true
