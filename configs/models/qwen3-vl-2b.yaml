schema_version: 1
name: qwen3-vl-2b
notes: Sizes from the config.json of Qwen/Qwen3-VL-2B-Instruct.
model_type: qwen3_vl_text
layers: 28
hidden_size: 2048
attention_heads: 16
kv_heads: 8
head_dim: 128
intermediate_size: 6144
gated_mlp: true
vocab_size: 151936
tied_embeddings: true
max_context_tokens: 262144
dtype: bfloat16
vision_parameters: 402653184
mtp_layers: 0
