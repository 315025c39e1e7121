schema_version: 1
factors:
  measured: {"mean_tpot_ms": [0.87, 1.15], "mean_ttft_ms": [0.7, 1.5], "split_mean_ttft_ms": [0.5, 2], "output_throughput": [0.87, 1.15]}
  similar: {"mean_tpot_ms": [0.8, 1.25], "mean_ttft_ms": [0.6, 1.8], "split_mean_ttft_ms": [0.5, 2.5], "output_throughput": [0.8, 1.25]}
  extrapolated: {"mean_tpot_ms": [0.7, 1.5], "mean_ttft_ms": [0.5, 2.5], "split_mean_ttft_ms": [0.4, 3], "output_throughput": [0.65, 1.4]}
cells: []
