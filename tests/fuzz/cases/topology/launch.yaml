machine: h100-sxm
engines:
  main:
    launch: |
      cat >o.yaml <<EOF
      max-num-seqs: 8
      EOF
      A="$(b)" docker run vllm/vllm-openai:v0.19.0 qwen3-8b -tp=2 --config o.yaml \
        -cc '{"cudagraph_capture_sizes": [1, 8]}' 2>&1 # served
