engines.main: [{replicas: 2}, {launch: vllm serve -tp 2}]
machine: [h100-sxm, mi325x]
slo: [{ttft: 1s}]
