#!/bin/sh
# Starts one replica. Other arguments go to the server.
# The plan has a round-robin router in front of the replicas.
set -eu
# Pool 'main': 1 replica on 2 x h100-sxm.
# Set MODEL to the folder or Hugging Face name of 'llama-3.1-8b'.
exec vllm serve "$MODEL" --tensor-parallel-size 2 --max-model-len 131072 --max-num-seqs 24 --max-num-batched-tokens 8192 --gpu-memory-utilization 0.9 --enable-prefix-caching --async-scheduling "$@"
