schema_version: 1
name: qwen3-vl-32b
notes: Sizes from the config.json of Qwen/Qwen3-VL-32B-Instruct.
model_type: qwen3_vl_text
layers: 64
hidden_size: 5120
attention_heads: 64
kv_heads: 8
head_dim: 128
intermediate_size: 25600
gated_mlp: true
vocab_size: 151936
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
vision_parameters: 590376960
mtp_layers: 0
