# Written by scripts/refit.
schema_version: 1
name: b200
provenance:
  authored_by: Orrery
  date: 2026-12-29
  method: fitted
  notes: Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0).
  overrides: [device, interconnect, fitted_law]
device:
  kernel_launch_s: 2.259e-06
  memory:
    derate: 0.9299
  compute:
    derate: 0.7608
interconnect:
  intra_node:
    link_latency_s: 7.81e-06
    derate: 0.6769
fitted_law:
  bare: true
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 2.716e-06
    serial_share: 0.2343
    quantized_memory_ratio: 0.9378
    fp8_compute_ratio: 0.9643
    fp4_compute_ratio: 0.7405
    block_compute_ratio: 0.8547
  elementwise:
    cast_memory_ratio: 0.7061
  experts:
    floor_s: 6.942e-06
    serial_share: 0.614
    padding_columns: 54.06
    routing_skew: 0.5732
    weight_only_routing_ratio: 0.1499
    memory_ratio: 1.01
    compute_ratio: 0.6142
    quantized_memory_ratio: 0.9333
    quantized_compute_ratio: 1.09
    weight_only_memory_ratio: 0.5309
    weight_only_compute_ratio: 0.2642
    weight_only_floor_ratio: 4.508
    weight_only_serial_ratio: 1.918
    quantized_floor_ratio: 1.121
    quantized_routing_ratio: 0.6378
    floor_ratio: 0.4498
    routing_ratio: 4.113
    ramp_experts: 0.413
    load_variance_ratio: 5.175
    block_fp8:
      memory_ratio: 0.9819
      compute_ratio: 0.5441
      floor_ratio: 2.328
      routing_ratio: 0.2512
    fp4:
      memory_ratio: 0.9799
      compute_ratio: 1.226
      floor_ratio: 1.247
      routing_ratio: 0.7791
    weight_only_fp4:
      memory_ratio: 1.649
      compute_ratio: 7.708
      floor_ratio: 0.4606
      routing_ratio: 4.318
    dispatched_block_fp8:
      memory_ratio: 0.9066
      compute_ratio: 2.245
      floor_ratio: 0.3411
      serial_ratio: 0.456
  attention:
    floor_s: 8.119e-06
    memory_ratio: 1.049
    compute_ratio: 1.195
    fp8_memory_ratio: 0.9796
    fp8_compute_ratio: 0.9687
    softmax_columns: 161.3
    tile_tokens: 682.2
    s_per_kv_head: 4.81e-09
    s_per_context_token: 8.02e-11
  latent_attention:
    floor_s: 1.156e-05
    memory_ratio: 0.7886
    s_per_context_token: 1.122e-10
    s_per_head: 4.635e-10
    serial_share: 0.2605
    compute_ratio: 0.9017
    fp8_memory_ratio: 1.113
    fp8_compute_ratio: 1.603
    prefill_ratio: 1.087
    fp8_prefill_ratio: 1.04
  sparse_attention:
    memory_ratio: 0.7466
    fp8_gain: 1.64
    prefill_memory_ratio: 0.6264
    compute_ratio: 0.8372
    indexer_memory_ratio: 0.8791
    indexer_compute_ratio: 1.283
    indexer_s_per_score: 2.936e-12
  all_reduce:
    ring_latency_s: 7.371e-06
    pair_latency_ratio: 0.9327
    pair_bandwidth_ratio: 0.7477
  exchange:
    gather:
      latency_s: 1.774e-05
      derate: 0.5821
      s_per_rank: 2.793e-06
    low_latency:
      latency_s: 3.823e-05
      derate: 0.5969
    high_throughput:
      latency_s: 8.471e-05
      derate: 0.3245
