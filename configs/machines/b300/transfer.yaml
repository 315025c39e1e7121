schema_version: 1
name: b300
provenance:
  authored_by: Orrery
  date: 2026-12-25
  method: transferred-from:b200
  notes: "The constants of b200, not measured on this machine. Only assumed there: fitted_law.all_reduce.quantized_bytes_ratio."
  overrides: [device.compute.derate, device.kernel_launch_s, device.memory.derate, host.front_end_s_per_request, host.front_end_s_per_token, host.step_s, host.step_s_per_request, interconnect.intra_node.derate, interconnect.intra_node.link_latency_s]
host:
  front_end_s_per_request: 0.002052
  front_end_s_per_token: 1.942e-06
  step_s: 0.001002
  step_s_per_request: 1.019e-05
device:
  kernel_launch_s: 1.947e-06
  memory:
    derate: 0.8966
  compute:
    derate: 0.7786
  software_pinned_to:
    cuda: "12.8"
    nccl: 2.27.3
interconnect:
  intra_node:
    link_latency_s: 5.392e-06
    derate: 0.49
fitted_law:
  range:
    max_step_tokens: 32768
    max_requests: 512
    max_context_tokens: 131072
  product:
    floor_s: 2.015e-06
    serial_share: 0.1774
    quantized_memory_ratio: 0.8947
    fp8_compute_ratio: 0.6847
    fp4_compute_ratio: 1.09
  elementwise:
    floor_s: 2.975e-07
    memory_ratio: 0.8977
    cast_memory_ratio: 0.1823
  experts:
    floor_s: 1.499e-05
    serial_share: 0.661
    padding_columns: 42.79
    routing_skew: 0.735
    weight_only_routing_ratio: 0.1591
    memory_ratio: 0.9698
    compute_ratio: 0.6719
    quantized_memory_ratio: 0.7697
    quantized_compute_ratio: 0.3566
    weight_only_memory_ratio: 0.8533
    weight_only_compute_ratio: 1.764
  attention:
    floor_s: 7.397e-06
    memory_ratio: 1.201
    compute_ratio: 0.9257
    fp8_memory_ratio: 0.9406
    fp8_compute_ratio: 0.9424
    softmax_columns: 196
    s_per_kv_head: 3.225e-09
    s_per_context_token: 8.274e-11
  latent_attention:
    floor_s: 1.559e-05
    memory_ratio: 0.7042
    s_per_context_token: 5.118e-09
  all_reduce:
    ring_latency_s: 7.26e-06
    pair_latency_ratio: 0.8141
    pair_bandwidth_ratio: 0.8363
    quantized_bytes_ratio: 1
  host:
    gap_s: 0.0002687
    gap_s_per_request: 3.89e-06
    eager_s_per_kernel: 3.238e-05
    eager_s_per_cast: 0.0001181
