schema_version: 1
name: qwen3-vl-8b
notes: Sizes from the config.json of Qwen/Qwen3-VL-8B-Instruct.
model_type: qwen3_vl_text
layers: 36
hidden_size: 4096
attention_heads: 32
kv_heads: 8
head_dim: 128
intermediate_size: 12288
gated_mlp: true
vocab_size: 151936
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
vision_parameters: 571502592
mtp_layers: 0
