model: llama-3.1-8b
machine: h100-sxm
engines: {"\u00a0a": {}, "~": {}, "a: b": {}}
