schema_version: 1
name: step-3.7-flash
notes: The sizes of stepfun-ai/Step-3.7-Flash.
model_type: step3p7
layers: 45
hidden_size: 4096
attention_heads: 64
kv_heads: 8
head_dim: 128
intermediate_size: 11264
gated_mlp: true
vocab_size: 128896
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
experts:
  layers: 42
  count: 288
  active: 8
  intermediate_size: 1280
  shared_intermediate_size: 1280
window_attention: {layers: 33, tokens: 512, attention_heads: 96}
vision_parameters: 1737228288
mtp_layers: 3
mtp_attention: window_attention
mtp_dense: true
