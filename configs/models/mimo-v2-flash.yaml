schema_version: 1
name: mimo-v2-flash
notes: Sizes from the config.json of XiaomiMiMo/MiMo-V2-Flash.
model_type: mimo_v2_flash
layers: 48
hidden_size: 4096
attention_heads: 64
kv_heads: 4
head_dim: 192
value_dim: 128
intermediate_size: 16384
gated_mlp: true
vocab_size: 152576
tied_embeddings: false
max_context_tokens: 262144
dtype: bfloat16
quantization: fp8
scales: {bits: 32, inputs: 128, outputs: 128}
experts: {layers: 47, count: 256, active: 8, intermediate_size: 2048}
window_attention: {layers: 39, tokens: 128, kv_heads: 8}
mtp_layers: 1
mtp_attention: window_attention
mtp_dense: true
remote_code: true
