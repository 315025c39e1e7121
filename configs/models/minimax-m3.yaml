schema_version: 1
name: minimax-m3
notes: The sizes of MiniMaxAI/MiniMax-M3.
model_type: minimax_m3_vl
layers: 60
hidden_size: 6144
attention_heads: 64
kv_heads: 4
head_dim: 128
intermediate_size: 12288
gated_mlp: true
vocab_size: 200064
tied_embeddings: false
max_context_tokens: 1048576
dtype: bfloat16
experts:
  layers: 57
  count: 128
  active: 4
  intermediate_size: 3072
  shared_intermediate_size: 3072
sparse_attention: {layers: 57, tokens: 2048, block_tokens: 128, index_heads: 4, index_dim: 128}
vision_parameters: 629145600
mtp_layers: 1
mtp_attention: sparse_attention
remote_code: true
