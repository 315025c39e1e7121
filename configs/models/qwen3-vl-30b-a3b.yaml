schema_version: 1
name: qwen3-vl-30b-a3b
notes: Sizes from the config.json of Qwen/Qwen3-VL-30B-A3B-Instruct.
model_type: qwen3_vl_moe_text
layers: 48
hidden_size: 2048
attention_heads: 32
kv_heads: 4
head_dim: 128
gated_mlp: true
vocab_size: 151936
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
experts: {layers: 48, count: 128, active: 8, intermediate_size: 768}
vision_parameters: 533753856
mtp_layers: 0
