schema_version: 1
name: minimax-m2.5
notes: Sizes from the config.json of MiniMaxAI/MiniMax-M2.5.
model_type: minimax_m2
layers: 62
hidden_size: 3072
attention_heads: 48
kv_heads: 8
head_dim: 128
gated_mlp: true
vocab_size: 200064
tied_embeddings: false
max_context_tokens: 196608
dtype: bfloat16
quantization: fp8
scales: {bits: 32, inputs: 128, outputs: 128}
experts:
  layers: 62
  count: 256
  active: 8
  intermediate_size: 1536
mtp_layers: 0
remote_code: true
