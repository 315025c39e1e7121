seed: [1, 2]
