schema_version: 1
name: qwen3-vl-235b-a22b
notes: The sizes of Qwen/Qwen3-VL-235B-A22B-Instruct.
model_type: qwen3_vl_moe_text
layers: 94
hidden_size: 4096
attention_heads: 64
kv_heads: 4
head_dim: 128
gated_mlp: true
vocab_size: 151936
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
experts: {layers: 94, count: 128, active: 8, intermediate_size: 1536}
vision_parameters: 571502592
mtp_layers: 0
