model: llama-3.1-8b
machine: h100-sxm
traffic: {requests: 40, input_tokens: 600, output_tokens: 4}
slo: {ttft: 60ms}
engines: {main: {max_num_seqs: 24}}
search: {engines.main.tensor_parallel_size: [2]}
