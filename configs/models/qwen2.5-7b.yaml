schema_version: 1
name: qwen2.5-7b
notes: Sizes from the config.json of Qwen/Qwen2.5-7B-Instruct.
model_type: qwen2
layers: 28
hidden_size: 3584
attention_heads: 28
kv_heads: 4
head_dim: 128
intermediate_size: 18944
gated_mlp: true
vocab_size: 152064
tied_embeddings: false
max_context_tokens: 32768
dtype: bfloat16
