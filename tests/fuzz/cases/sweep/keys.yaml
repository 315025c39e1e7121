router.policy: [round-robin, random]
engines.main.max-num-seqs: [8, 64]
traffic: {rate: [1, {0s: 1, 1min: 3}]}
