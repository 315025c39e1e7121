schema_version: 1
name: qwen3-coder-480b-a35b
notes: Sizes from the config.json of Qwen/Qwen3-Coder-480B-A35B-Instruct.
model_type: qwen3_moe
layers: 62
hidden_size: 6144
attention_heads: 96
kv_heads: 8
head_dim: 128
gated_mlp: true
vocab_size: 151936
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
experts:
  layers: 62
  count: 160
  active: 8
  intermediate_size: 2560
mtp_layers: 0
