schema_version: 1
name: gpt-oss-120b
notes: Sizes from the config.json of openai/gpt-oss-120b.
model_type: gpt_oss
layers: 36
hidden_size: 2880
attention_heads: 64
kv_heads: 8
head_dim: 64
gated_mlp: true
vocab_size: 201088
tied_embeddings: false
max_context_tokens: 131072
dtype: bfloat16
quantization: mxfp4
weight_only: true
unquantized: {attention: true}
window_attention: {layers: 18, tokens: 128}
experts:
  layers: 36
  count: 128
  active: 4
  intermediate_size: 2880
mtp_layers: 0
