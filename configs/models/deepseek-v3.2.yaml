schema_version: 1
name: deepseek-v3.2
notes: Sizes from the config.json of deepseek-ai/DeepSeek-V3.2.
model_type: deepseek_v32
layers: 61
hidden_size: 7168
attention_heads: 128
kv_heads: 1
head_dim: 128
intermediate_size: 18432
gated_mlp: true
vocab_size: 129280
tied_embeddings: false
max_context_tokens: 163840
dtype: bfloat16
quantization: fp8
scales: {bits: 32, inputs: 128, outputs: 128}
experts:
  layers: 58
  count: 256
  active: 8
  intermediate_size: 2048
  shared_intermediate_size: 2048
latent_attention: {kv_rank: 512, rope_dim: 64, value_dim: 128, query_rank: 1536}
sparse_attention: {layers: 61, tokens: 2048, index_heads: 64, index_dim: 128}
mtp_layers: 1
mtp_attention: sparse_attention
