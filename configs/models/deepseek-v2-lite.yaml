schema_version: 1
name: deepseek-v2-lite
notes: Sizes from the config.json of deepseek-ai/DeepSeek-V2-Lite.
model_type: deepseek_v2
layers: 27
hidden_size: 2048
attention_heads: 16
kv_heads: 1
head_dim: 128
intermediate_size: 10944
gated_mlp: true
vocab_size: 102400
tied_embeddings: false
max_context_tokens: 163840
dtype: bfloat16
latent_attention: {kv_rank: 512, rope_dim: 64, value_dim: 128}
experts:
  layers: 26
  count: 64
  active: 6
  intermediate_size: 1408
  shared_intermediate_size: 2816
mtp_layers: 0
remote_code: true
