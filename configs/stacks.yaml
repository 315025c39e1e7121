# What engines make of a machine's bare times: see docs/cost.md. Written by scripts/refit.
# Fitted on the serving runs that docs/accuracy.md credits.
layers:
  - when: {}
    ratios: {
      host.front_end_s_per_request: 2.473, host.front_end_s_per_token: 1.849, host.step_s: 0.9505,
      fitted_law.host.gap_s_per_draft: 1.043, fitted_law.host.handoff_delay_s: 2.498, host.step_s_per_request: 0.4953,
      fitted_law.host.gap_s: 0.442, fitted_law.host.gap_s_per_request: 1.389,
      fitted_law.host.gap_s_per_drafting_request: 1.708, fitted_law.host.gap_s_among_ranks: 2.333,
      fitted_law.host.stream_s_per_chunk: 0.7991, fitted_law.host.request_delay_s: 1.428,
      fitted_law.host.eager_s_per_kernel: 1.379, fitted_law.host.eager_s_per_expert_layer: 0.1868,
      fitted_law.host.eager_s_per_latent_layer: 1.319, fitted_law.host.eager_s_per_state_layer: 1.05,
      device.kernel_launch_s: 0.9713, interconnect.inter_node.link_latency_s: 1.048, fitted_law.product.floor_s: 0.9529,
      fitted_law.elementwise.memory_ratio: 0.9812, fitted_law.experts.floor_ratio: 1.038,
      fitted_law.experts.routing_ratio: 0.9899, fitted_law.experts.weight_only_floor_ratio: 0.9363,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9719, fitted_law.experts.dispatched_fp4.floor_ratio: 0.9732,
      fitted_law.attention.floor_s: 1.073, fitted_law.latent_attention.floor_s: 0.98,
      fitted_law.sparse_attention.indexer_floor_s: 1.047, fitted_law.all_reduce.ring_latency_s: 1.075,
      fitted_law.product.fp8_compute_ratio: 0.976, fitted_law.product.fp4_compute_ratio: 1.012,
      fitted_law.product.block_compute_ratio: 0.9852, fitted_law.experts.routing_skew: 1.029,
      fitted_law.experts.compute_ratio: 0.9898, fitted_law.experts.block_fp8.compute_ratio: 0.9827,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9758, fitted_law.experts.dispatched_fp4.compute_ratio: 1.01,
      fitted_law.attention.compute_ratio: 0.9838, fitted_law.latent_attention.compute_ratio: 1.011,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.015, fitted_law.attention.memory_ratio: 0.9669}
  - when: {architecture: ada}
    ratios: {
      fitted_law.experts.memory_ratio: 0.9884, fitted_law.experts.weight_only_memory_ratio: 0.9887}
  - when: {architecture: ampere}
    ratios: {
      fitted_law.experts.routing_skew: 1.024, fitted_law.experts.compute_ratio: 0.977,
      fitted_law.experts.weight_only_compute_ratio: 0.9836, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9833}
  - when: {architecture: blackwell}
    ratios: {
      host.front_end_s_per_token: 1.016, fitted_law.host.handoff_delay_s: 1.011,
      fitted_law.host.gap_s_per_request: 0.9201, fitted_law.host.gap_s_per_drafting_request: 0.9709,
      fitted_law.host.gap_s_among_ranks: 0.8413, fitted_law.host.stream_s_per_chunk: 1.027,
      fitted_law.host.request_delay_s: 0.9721, fitted_law.host.eager_s_per_kernel: 0.9624,
      fitted_law.host.eager_s_per_latent_layer: 0.968, fitted_law.host.eager_s_per_state_layer: 0.987,
      device.kernel_launch_s: 0.9806, interconnect.intra_node.derate: 0.9666, fitted_law.product.floor_s: 0.9646,
      fitted_law.experts.floor_ratio: 1.049, fitted_law.experts.routing_ratio: 0.9818,
      fitted_law.experts.load_variance_ratio: 0.9787, fitted_law.experts.block_fp8.floor_ratio: 1.034,
      fitted_law.experts.weight_only_floor_ratio: 0.9866, fitted_law.experts.dispatched_fp4.floor_ratio: 0.9724,
      fitted_law.attention.floor_s: 1.086, fitted_law.latent_attention.floor_s: 0.9604,
      fitted_law.experts.routing_skew: 0.9818, fitted_law.experts.compute_ratio: 1.021,
      fitted_law.experts.weight_only_compute_ratio: 1.017, fitted_law.latent_attention.compute_ratio: 1.02,
      fitted_law.latent_attention.memory_ratio: 0.9878, fitted_law.experts.memory_ratio: 1.012,
      fitted_law.attention.memory_ratio: 0.9832}
  - when: {architecture: blackwell-rtx}
    ratios: {
      device.kernel_launch_s: 1.323, device.memory.derate: 0.9413, device.compute.derate: 0.9365,
      interconnect.intra_node.link_latency_s: 1.843, fitted_law.product.floor_s: 1.057,
      fitted_law.experts.floor_ratio: 1.036, fitted_law.experts.routing_ratio: 1.331,
      fitted_law.experts.block_fp8.floor_ratio: 0.6039, fitted_law.experts.weight_only_floor_ratio: 1.022,
      fitted_law.attention.floor_s: 1.129, fitted_law.state.floor_ratio: 0.8773,
      fitted_law.all_reduce.ring_latency_s: 1.18, fitted_law.product.fp8_compute_ratio: 0.942,
      fitted_law.product.fp4_compute_ratio: 1.113, fitted_law.product.block_compute_ratio: 0.7819,
      fitted_law.experts.routing_skew: 1.25, fitted_law.experts.compute_ratio: 1.162,
      fitted_law.experts.block_fp8.compute_ratio: 0.8127, fitted_law.experts.weight_only_compute_ratio: 1.323,
      fitted_law.attention.compute_ratio: 1.193, fitted_law.product.quantized_memory_ratio: 1.012,
      fitted_law.experts.memory_ratio: 0.8336, fitted_law.experts.weight_only_memory_ratio: 0.9654,
      fitted_law.attention.memory_ratio: 1.093}
  - when: {architecture: cdna3}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.066, fitted_law.host.request_delay_s: 1.176,
      fitted_law.host.eager_s_per_kernel: 1.12, device.kernel_launch_s: 1.162, device.memory.derate: 0.9566,
      device.compute.derate: 0.9643, interconnect.intra_node.link_latency_s: 0.8739,
      interconnect.intra_node.derate: 1.103, fitted_law.product.floor_s: 0.9098,
      fitted_law.elementwise.memory_ratio: 0.6838, fitted_law.experts.floor_ratio: 1.696,
      fitted_law.experts.routing_ratio: 0.9587, fitted_law.experts.block_fp8.floor_ratio: 1.348,
      fitted_law.attention.floor_s: 0.9208, fitted_law.latent_attention.floor_s: 0.763,
      fitted_law.all_reduce.ring_latency_s: 1.159, fitted_law.all_reduce.quantized_bytes_ratio: 0.8817,
      fitted_law.product.fp8_compute_ratio: 0.9102, fitted_law.product.block_compute_ratio: 0.9377,
      fitted_law.experts.routing_skew: 1.024, fitted_law.experts.compute_ratio: 0.9053,
      fitted_law.experts.block_fp8.compute_ratio: 0.9434, fitted_law.experts.weight_only_compute_ratio: 0.9663,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9651, fitted_law.latent_attention.memory_ratio: 1.01,
      fitted_law.product.quantized_memory_ratio: 0.9572, fitted_law.experts.memory_ratio: 0.9296,
      fitted_law.experts.weight_only_memory_ratio: 0.9456, fitted_law.experts.weight_only_fp4.memory_ratio: 0.9456,
      fitted_law.attention.memory_ratio: 0.9783}
  - when: {architecture: cdna4}
    ratios: {
      host.step_s: 0.9796, fitted_law.host.gap_s_per_request: 0.9898,
      fitted_law.host.gap_s_per_drafting_request: 0.9846, fitted_law.host.gap_s_among_ranks: 1.079,
      fitted_law.host.eager_s_per_kernel: 0.9326, fitted_law.host.eager_s_per_state_layer: 0.964,
      device.kernel_launch_s: 0.7587, device.memory.derate: 1.049, device.compute.derate: 1.044,
      interconnect.intra_node.link_latency_s: 1.161, interconnect.intra_node.derate: 1.211,
      fitted_law.product.floor_s: 0.9048, fitted_law.elementwise.memory_ratio: 0.7727,
      fitted_law.elementwise.cast_memory_ratio: 1.118, fitted_law.experts.floor_ratio: 0.6505,
      fitted_law.experts.load_variance_ratio: 1.137, fitted_law.experts.block_fp8.floor_ratio: 0.8597,
      fitted_law.experts.weight_only_floor_ratio: 0.9116, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9089,
      fitted_law.attention.floor_s: 1.794, fitted_law.latent_attention.floor_s: 2.078,
      fitted_law.sparse_attention.indexer_floor_s: 1.363, fitted_law.state.floor_ratio: 1.042,
      fitted_law.state.prefill_ratio: 0.6549, fitted_law.state.memory_ratio: 1.378,
      fitted_law.all_reduce.ring_latency_s: 0.8215, fitted_law.all_reduce.quantized_bytes_ratio: 0.9503,
      fitted_law.exchange.high_throughput.latency_s: 1.111, fitted_law.product.fp8_compute_ratio: 1.01,
      fitted_law.product.fp4_compute_ratio: 1.07, fitted_law.product.block_compute_ratio: 1.012,
      fitted_law.experts.routing_skew: 1.032, fitted_law.experts.compute_ratio: 0.9239,
      fitted_law.experts.block_fp8.compute_ratio: 0.9855, fitted_law.experts.fp4.compute_ratio: 0.9213,
      fitted_law.experts.weight_only_compute_ratio: 1.016, fitted_law.experts.weight_only_fp4.compute_ratio: 1.016,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9076,
      fitted_law.experts.dispatched_fp4.compute_ratio: 0.8396, fitted_law.attention.compute_ratio: 1.043,
      fitted_law.latent_attention.memory_ratio: 0.9243, fitted_law.sparse_attention.memory_ratio: 1.022,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.453, fitted_law.exchange.gather.derate: 0.8759,
      fitted_law.exchange.high_throughput.derate: 0.9347, fitted_law.product.quantized_memory_ratio: 0.9819,
      fitted_law.experts.memory_ratio: 1.045, fitted_law.experts.block_fp8.memory_ratio: 1.018,
      fitted_law.experts.fp4.memory_ratio: 0.9746, fitted_law.experts.weight_only_memory_ratio: 1.044,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.044, fitted_law.attention.memory_ratio: 0.9634}
  - when: {architecture: hopper}
    ratios: {
      host.front_end_s_per_token: 0.9788, host.step_s: 1.072, fitted_law.host.gap_s_per_request: 1.071,
      fitted_law.host.gap_s_among_ranks: 1.142, fitted_law.host.stream_s_per_chunk: 1.021,
      fitted_law.host.eager_s_per_latent_layer: 1.118, fitted_law.host.eager_s_per_state_layer: 1.053,
      interconnect.intra_node.link_latency_s: 0.9822, interconnect.intra_node.derate: 1.022,
      interconnect.inter_node.link_latency_s: 1.048, fitted_law.elementwise.memory_ratio: 1.016,
      fitted_law.experts.floor_ratio: 0.9825, fitted_law.experts.block_fp8.floor_ratio: 0.9856,
      fitted_law.experts.weight_only_floor_ratio: 0.9533, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9708,
      fitted_law.attention.floor_s: 0.9751, fitted_law.all_reduce.quantized_bytes_ratio: 0.9837,
      fitted_law.product.fp8_compute_ratio: 0.9813, fitted_law.experts.routing_skew: 1.012,
      fitted_law.experts.weight_only_compute_ratio: 0.9891, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9819,
      fitted_law.latent_attention.memory_ratio: 1.013, fitted_law.experts.weight_only_memory_ratio: 1.011,
      fitted_law.attention.memory_ratio: 0.9864}
  - when: {engine: atom}
    ratios: {
      host.front_end_s_per_token: 1.097, fitted_law.host.gap_s_per_request: 0.7323,
      fitted_law.host.gap_s_per_drafting_request: 1.785, fitted_law.host.gap_s_among_ranks: 0.851,
      fitted_law.host.request_delay_s: 0.9881, fitted_law.host.eager_s_per_kernel: 0.8633,
      fitted_law.host.eager_s_per_latent_layer: 0.7348, fitted_law.host.eager_s_per_state_layer: 0.9167,
      device.kernel_launch_s: 1.16, device.memory.derate: 1.012, device.compute.derate: 1.022,
      interconnect.intra_node.link_latency_s: 1.116, interconnect.intra_node.derate: 0.843,
      fitted_law.elementwise.memory_ratio: 1.059, fitted_law.experts.floor_ratio: 1.013,
      fitted_law.experts.routing_ratio: 0.9752, fitted_law.experts.block_fp8.floor_ratio: 0.9662,
      fitted_law.experts.fp4.floor_ratio: 1.053, fitted_law.attention.floor_s: 1.427,
      fitted_law.sparse_attention.indexer_floor_s: 1.539, fitted_law.state.floor_ratio: 0.7523,
      fitted_law.state.prefill_ratio: 1.19, fitted_law.state.memory_ratio: 1.211,
      fitted_law.all_reduce.ring_latency_s: 0.9318, fitted_law.product.fp8_compute_ratio: 1.096,
      fitted_law.product.fp4_compute_ratio: 1.026, fitted_law.product.block_compute_ratio: 1.067,
      fitted_law.experts.compute_ratio: 0.9781, fitted_law.experts.block_fp8.compute_ratio: 1.036,
      fitted_law.experts.fp4.compute_ratio: 0.9477, fitted_law.attention.compute_ratio: 1.011,
      fitted_law.latent_attention.memory_ratio: 1.02, fitted_law.sparse_attention.prefill_memory_ratio: 1.065,
      fitted_law.exchange.gather.derate: 0.9187, fitted_law.experts.memory_ratio: 0.9893,
      fitted_law.experts.block_fp8.memory_ratio: 1.011, fitted_law.experts.fp4.memory_ratio: 0.98,
      fitted_law.attention.memory_ratio: 0.9867}
  - when: {engine: atom}
    oldest: 2026-05
    newest: 2026-08
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_drafting_request: 0.9815, fitted_law.host.request_delay_s: 0.9948,
      fitted_law.host.eager_s_per_kernel: 0.9227, fitted_law.host.eager_s_per_state_layer: 0.9968,
      device.kernel_launch_s: 1.001, device.memory.derate: 0.9968, device.compute.derate: 0.9927,
      interconnect.intra_node.link_latency_s: 1.006, interconnect.intra_node.derate: 0.9563,
      fitted_law.product.floor_s: 0.9979, fitted_law.elementwise.memory_ratio: 0.9882,
      fitted_law.experts.floor_ratio: 1.002, fitted_law.experts.routing_ratio: 0.9809,
      fitted_law.experts.block_fp8.floor_ratio: 1.003, fitted_law.attention.floor_s: 1.035,
      fitted_law.latent_attention.floor_s: 0.9984, fitted_law.sparse_attention.indexer_floor_s: 1.025,
      fitted_law.state.floor_ratio: 0.9794, fitted_law.product.fp8_compute_ratio: 0.9793,
      fitted_law.product.fp4_compute_ratio: 0.9951, fitted_law.product.block_compute_ratio: 0.9841,
      fitted_law.experts.routing_skew: 1.004, fitted_law.experts.compute_ratio: 0.9799,
      fitted_law.experts.block_fp8.compute_ratio: 0.9851, fitted_law.experts.fp4.compute_ratio: 0.9954,
      fitted_law.latent_attention.memory_ratio: 1.001, fitted_law.experts.memory_ratio: 1.005,
      fitted_law.experts.block_fp8.memory_ratio: 0.9933, fitted_law.experts.fp4.memory_ratio: 1.012,
      fitted_law.attention.memory_ratio: 0.9913}
  - when: {engine: atom}
    oldest: 2026-02
    newest: 2026-05
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_drafting_request: 0.9766, fitted_law.host.eager_s_per_kernel: 1.03,
      device.kernel_launch_s: 1.03, interconnect.intra_node.link_latency_s: 1.013, fitted_law.attention.floor_s: 0.9897,
      fitted_law.latent_attention.floor_s: 1.029, fitted_law.experts.memory_ratio: 0.9984}
  - when: {engine: sglang}
    ratios: {
      host.front_end_s_per_request: 1.082, host.front_end_s_per_token: 1.49, host.step_s: 0.7473,
      fitted_law.host.gap_s_per_draft: 1.38, fitted_law.host.handoff_delay_s: 1.627, fitted_law.host.gap_s: 0.9638,
      fitted_law.host.gap_s_per_request: 0.6284, fitted_law.host.gap_s_per_drafting_request: 1.391,
      fitted_law.host.gap_s_among_ranks: 2.478, fitted_law.host.stream_s_per_chunk: 0.7308,
      fitted_law.host.request_delay_s: 1.021, fitted_law.host.eager_s_per_kernel: 1.583,
      fitted_law.host.eager_s_per_expert_layer: 1.029, fitted_law.host.eager_s_per_latent_layer: 1.741,
      fitted_law.host.eager_s_per_state_layer: 1.853, device.kernel_launch_s: 0.852, device.memory.derate: 1.038,
      device.compute.derate: 0.9804, interconnect.intra_node.link_latency_s: 0.8941,
      interconnect.intra_node.derate: 1.04, interconnect.inter_node.link_latency_s: 1.578,
      fitted_law.product.floor_s: 0.772, fitted_law.elementwise.memory_ratio: 0.7788,
      fitted_law.elementwise.cast_memory_ratio: 0.9627, fitted_law.experts.floor_ratio: 0.9658,
      fitted_law.experts.routing_ratio: 0.7248, fitted_law.experts.load_variance_ratio: 0.7292,
      fitted_law.experts.block_fp8.floor_ratio: 1.039, fitted_law.experts.fp4.floor_ratio: 0.7437,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.049, fitted_law.experts.dispatched_fp4.floor_ratio: 0.7392,
      fitted_law.attention.floor_s: 1.555, fitted_law.latent_attention.floor_s: 1.132,
      fitted_law.sparse_attention.indexer_floor_s: 1.685, fitted_law.state.floor_ratio: 1.026,
      fitted_law.all_reduce.ring_latency_s: 1.443, fitted_law.all_reduce.quantized_bytes_ratio: 1.266,
      fitted_law.exchange.low_latency.latency_s: 0.7563, fitted_law.exchange.high_throughput.latency_s: 1.067,
      fitted_law.product.fp8_compute_ratio: 0.7208, fitted_law.product.fp4_compute_ratio: 1.031,
      fitted_law.experts.routing_skew: 0.9416, fitted_law.experts.compute_ratio: 1.215,
      fitted_law.experts.block_fp8.compute_ratio: 0.8361, fitted_law.experts.fp4.compute_ratio: 1.036,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.196,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.073, fitted_law.attention.compute_ratio: 0.9755,
      fitted_law.latent_attention.compute_ratio: 1.193, fitted_law.latent_attention.prefill_ratio: 1.044,
      fitted_law.latent_attention.memory_ratio: 0.8769, fitted_law.exchange.low_latency.derate: 1.333,
      fitted_law.exchange.high_throughput.derate: 1.052, fitted_law.product.quantized_memory_ratio: 0.9736,
      fitted_law.experts.memory_ratio: 1.128, fitted_law.experts.block_fp8.memory_ratio: 1.037,
      fitted_law.experts.fp4.memory_ratio: 1.08, fitted_law.experts.dispatched_block_fp8.memory_ratio: 1.021,
      fitted_law.experts.dispatched_fp4.memory_ratio: 1.035, fitted_law.attention.memory_ratio: 0.9414}
  - when: {engine: sglang}
    oldest: 2026-03
    newest: 2026-06
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.011, host.step_s: 0.9713, fitted_law.host.handoff_delay_s: 1.01,
      fitted_law.host.gap_s_per_request: 0.9931, fitted_law.host.gap_s_per_drafting_request: 1.031,
      fitted_law.host.gap_s_among_ranks: 1.037, fitted_law.host.eager_s_per_kernel: 1.006,
      fitted_law.host.eager_s_per_latent_layer: 0.9824, fitted_law.host.eager_s_per_state_layer: 1.036,
      device.kernel_launch_s: 1.051, device.memory.derate: 0.998, device.compute.derate: 0.9973,
      interconnect.intra_node.link_latency_s: 0.9938, interconnect.intra_node.derate: 0.9943,
      interconnect.inter_node.link_latency_s: 1.034, fitted_law.product.floor_s: 0.9872,
      fitted_law.elementwise.memory_ratio: 0.9688, fitted_law.elementwise.cast_memory_ratio: 0.9974,
      fitted_law.experts.floor_ratio: 1.114, fitted_law.experts.routing_ratio: 0.9637,
      fitted_law.experts.load_variance_ratio: 0.9795, fitted_law.experts.block_fp8.floor_ratio: 1.03,
      fitted_law.experts.fp4.floor_ratio: 0.9906, fitted_law.experts.dispatched_fp4.floor_ratio: 0.9779,
      fitted_law.attention.floor_s: 1.049, fitted_law.latent_attention.floor_s: 0.9719,
      fitted_law.sparse_attention.indexer_floor_s: 1.04, fitted_law.state.floor_ratio: 1.014,
      fitted_law.all_reduce.quantized_bytes_ratio: 1.017, fitted_law.exchange.low_latency.latency_s: 0.9802,
      fitted_law.product.fp8_compute_ratio: 0.9729, fitted_law.product.fp4_compute_ratio: 0.9951,
      fitted_law.product.block_compute_ratio: 1.004, fitted_law.experts.routing_skew: 1.01,
      fitted_law.experts.compute_ratio: 1.01, fitted_law.experts.block_fp8.compute_ratio: 0.9902,
      fitted_law.experts.fp4.compute_ratio: 0.995, fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.014,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.002, fitted_law.attention.compute_ratio: 1.006,
      fitted_law.latent_attention.memory_ratio: 0.9927, fitted_law.product.quantized_memory_ratio: 0.9982,
      fitted_law.experts.block_fp8.memory_ratio: 1.003, fitted_law.experts.fp4.memory_ratio: 0.996,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 1.001, fitted_law.attention.memory_ratio: 0.9956}
  - when: {engine: sglang}
    oldest: 2025-12
    newest: 2026-03
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 0.9966, fitted_law.host.gap_s_per_request: 1.01,
      fitted_law.host.gap_s_among_ranks: 1.016, fitted_law.host.eager_s_per_kernel: 0.8756,
      fitted_law.host.eager_s_per_latent_layer: 0.9936, fitted_law.host.eager_s_per_state_layer: 1.027,
      device.kernel_launch_s: 1.049, device.compute.derate: 1.001, interconnect.intra_node.link_latency_s: 1.017,
      interconnect.intra_node.derate: 1.001, interconnect.inter_node.link_latency_s: 1.023,
      fitted_law.product.floor_s: 1.004, fitted_law.elementwise.memory_ratio: 0.9894,
      fitted_law.experts.floor_ratio: 1.055, fitted_law.experts.routing_ratio: 1.003,
      fitted_law.experts.block_fp8.floor_ratio: 1.024, fitted_law.attention.floor_s: 1.091,
      fitted_law.latent_attention.floor_s: 1.083, fitted_law.state.floor_ratio: 1.064,
      fitted_law.all_reduce.quantized_bytes_ratio: 1.017, fitted_law.exchange.low_latency.latency_s: 0.9868,
      fitted_law.product.fp8_compute_ratio: 0.9884, fitted_law.product.block_compute_ratio: 1.013,
      fitted_law.experts.routing_skew: 1.002, fitted_law.experts.compute_ratio: 1.029,
      fitted_law.experts.block_fp8.compute_ratio: 1.002, fitted_law.attention.compute_ratio: 1.005,
      fitted_law.latent_attention.memory_ratio: 0.9954, fitted_law.experts.memory_ratio: 1.002,
      fitted_law.experts.block_fp8.memory_ratio: 1.002, fitted_law.experts.fp4.memory_ratio: 0.9975,
      fitted_law.attention.memory_ratio: 0.9964}
  - when: {engine: sglang}
    oldest: 2025-08
    newest: 2025-12
    ratios_per_month_of_age: {
      fitted_law.host.eager_s_per_kernel: 0.9155, device.kernel_launch_s: 0.9422, device.compute.derate: 1.004,
      interconnect.intra_node.link_latency_s: 1.005, interconnect.intra_node.derate: 1.002,
      fitted_law.elementwise.memory_ratio: 1.02, fitted_law.experts.floor_ratio: 0.8892,
      fitted_law.experts.routing_ratio: 0.982, fitted_law.experts.block_fp8.floor_ratio: 0.9595,
      fitted_law.attention.floor_s: 0.9938, fitted_law.latent_attention.floor_s: 1.171,
      fitted_law.product.fp8_compute_ratio: 1.011, fitted_law.product.block_compute_ratio: 1.007,
      fitted_law.experts.routing_skew: 1.01, fitted_law.experts.compute_ratio: 1.023,
      fitted_law.experts.block_fp8.compute_ratio: 1.007}
  - when: {engine: trtllm}
    ratios: {
      host.front_end_s_per_request: 1.33, host.front_end_s_per_token: 0.6316, host.step_s: 1.452,
      fitted_law.host.gap_s_per_draft: 0.7742, fitted_law.host.handoff_delay_s: 1.029, host.step_s_per_request: 0.6757,
      fitted_law.host.gap_s: 0.8924, fitted_law.host.gap_s_per_request: 0.8958,
      fitted_law.host.gap_s_per_drafting_request: 0.8053, fitted_law.host.gap_s_among_ranks: 0.7635,
      fitted_law.host.stream_s_per_chunk: 1.192, fitted_law.host.eager_s_per_kernel: 0.9738,
      fitted_law.host.eager_s_per_expert_layer: 0.5901, fitted_law.host.eager_s_per_latent_layer: 1.476,
      device.kernel_launch_s: 0.9511, device.compute.derate: 1.02, interconnect.intra_node.link_latency_s: 0.7948,
      interconnect.inter_node.link_latency_s: 1.35, fitted_law.product.floor_s: 0.9575,
      fitted_law.elementwise.memory_ratio: 0.9106, fitted_law.elementwise.cast_memory_ratio: 0.951,
      fitted_law.experts.floor_ratio: 0.8482, fitted_law.experts.routing_ratio: 0.986,
      fitted_law.experts.load_variance_ratio: 1.217, fitted_law.experts.block_fp8.floor_ratio: 1.065,
      fitted_law.experts.fp4.floor_ratio: 0.8507, fitted_law.experts.weight_only_floor_ratio: 0.9671,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9661,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.141, fitted_law.experts.dispatched_fp4.floor_ratio: 0.8755,
      fitted_law.attention.floor_s: 0.8757, fitted_law.latent_attention.floor_s: 1.013,
      fitted_law.all_reduce.ring_latency_s: 1.608, fitted_law.all_reduce.quantized_bytes_ratio: 0.9104,
      fitted_law.exchange.gather.latency_s: 0.9282, fitted_law.exchange.one_sided.latency_s: 1.073,
      fitted_law.product.fp8_compute_ratio: 1.126, fitted_law.product.fp4_compute_ratio: 1.095,
      fitted_law.product.block_compute_ratio: 0.9195, fitted_law.experts.routing_skew: 1.135,
      fitted_law.experts.compute_ratio: 1.039, fitted_law.experts.block_fp8.compute_ratio: 1.028,
      fitted_law.experts.fp4.compute_ratio: 1.077, fitted_law.experts.weight_only_compute_ratio: 0.9165,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9166,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.8173,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.099, fitted_law.attention.compute_ratio: 1.028,
      fitted_law.latent_attention.prefill_ratio: 0.854, fitted_law.latent_attention.memory_ratio: 0.842,
      fitted_law.exchange.gather.derate: 1.058, fitted_law.exchange.one_sided.derate: 1.081,
      fitted_law.experts.memory_ratio: 0.9855, fitted_law.experts.block_fp8.memory_ratio: 0.9852,
      fitted_law.experts.fp4.memory_ratio: 0.9739, fitted_law.experts.weight_only_memory_ratio: 0.988,
      fitted_law.experts.weight_only_fp4.memory_ratio: 0.9883,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9035, fitted_law.attention.memory_ratio: 0.9841}
  - when: {engine: trtllm}
    oldest: 2026-02
    newest: 2026-05
    ratios_per_month_of_age: {
      host.front_end_s_per_request: 1.01, host.front_end_s_per_token: 0.9823, host.step_s: 1.009,
      fitted_law.host.handoff_delay_s: 1.001, fitted_law.host.gap_s: 0.9949, fitted_law.host.gap_s_per_request: 0.997,
      fitted_law.host.gap_s_per_drafting_request: 0.9935, fitted_law.host.gap_s_among_ranks: 0.983,
      fitted_law.host.stream_s_per_chunk: 1.007, fitted_law.host.request_delay_s: 0.9875,
      fitted_law.host.eager_s_per_kernel: 0.9031, fitted_law.host.eager_s_per_expert_layer: 0.9784,
      fitted_law.host.eager_s_per_latent_layer: 0.9662, device.kernel_launch_s: 0.9811,
      interconnect.intra_node.link_latency_s: 0.9815, fitted_law.product.floor_s: 0.9924,
      fitted_law.elementwise.memory_ratio: 0.9921, fitted_law.elementwise.cast_memory_ratio: 0.9924,
      fitted_law.experts.floor_ratio: 0.9797, fitted_law.experts.routing_ratio: 0.9948,
      fitted_law.experts.load_variance_ratio: 1.016, fitted_law.experts.block_fp8.floor_ratio: 0.9985,
      fitted_law.experts.fp4.floor_ratio: 0.9859, fitted_law.experts.weight_only_floor_ratio: 0.9975,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9975,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.009, fitted_law.experts.dispatched_fp4.floor_ratio: 0.9874,
      fitted_law.attention.floor_s: 0.9903, fitted_law.latent_attention.floor_s: 0.9981,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9932, fitted_law.product.fp8_compute_ratio: 1.003,
      fitted_law.product.fp4_compute_ratio: 1.01, fitted_law.product.block_compute_ratio: 0.9852,
      fitted_law.experts.routing_skew: 1.011, fitted_law.experts.block_fp8.compute_ratio: 0.9969,
      fitted_law.experts.fp4.compute_ratio: 1.008, fitted_law.experts.weight_only_compute_ratio: 0.9936,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9936,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9866,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.007, fitted_law.attention.compute_ratio: 0.9983,
      fitted_law.latent_attention.compute_ratio: 0.9982, fitted_law.latent_attention.prefill_ratio: 0.9849,
      fitted_law.latent_attention.memory_ratio: 0.9792, fitted_law.exchange.one_sided.derate: 1.003,
      fitted_law.experts.memory_ratio: 0.9992, fitted_law.experts.block_fp8.memory_ratio: 0.9968,
      fitted_law.experts.weight_only_memory_ratio: 0.9991, fitted_law.experts.weight_only_fp4.memory_ratio: 0.9991,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9935, fitted_law.attention.memory_ratio: 0.9988}
  - when: {engine: trtllm}
    oldest: 2025-11
    newest: 2026-02
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 0.9793, fitted_law.host.gap_s_per_request: 1.004,
      fitted_law.host.gap_s_per_drafting_request: 0.997, fitted_law.host.gap_s_among_ranks: 0.955,
      fitted_law.host.request_delay_s: 0.9522, fitted_law.host.eager_s_per_kernel: 0.8964,
      fitted_law.host.eager_s_per_latent_layer: 1.017, device.kernel_launch_s: 1.023,
      interconnect.intra_node.link_latency_s: 0.9983, interconnect.intra_node.derate: 0.9879,
      fitted_law.product.floor_s: 1.003, fitted_law.elementwise.memory_ratio: 0.9965,
      fitted_law.elementwise.cast_memory_ratio: 0.9828, fitted_law.experts.floor_ratio: 0.991,
      fitted_law.experts.routing_ratio: 1.004, fitted_law.experts.load_variance_ratio: 1.004,
      fitted_law.experts.block_fp8.floor_ratio: 1.012, fitted_law.experts.fp4.floor_ratio: 0.9879,
      fitted_law.experts.weight_only_floor_ratio: 0.9934, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9933,
      fitted_law.experts.dispatched_fp4.floor_ratio: 0.986, fitted_law.attention.floor_s: 0.9887,
      fitted_law.latent_attention.floor_s: 1.007, fitted_law.all_reduce.quantized_bytes_ratio: 1.001,
      fitted_law.exchange.one_sided.latency_s: 0.9801, fitted_law.product.fp8_compute_ratio: 0.9886,
      fitted_law.product.fp4_compute_ratio: 1.006, fitted_law.product.block_compute_ratio: 0.989,
      fitted_law.experts.routing_skew: 1.005, fitted_law.experts.compute_ratio: 1.018,
      fitted_law.experts.block_fp8.compute_ratio: 0.9981, fitted_law.experts.fp4.compute_ratio: 1.007,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9911,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.007, fitted_law.attention.compute_ratio: 0.9923,
      fitted_law.latent_attention.compute_ratio: 0.997, fitted_law.latent_attention.prefill_ratio: 0.9896,
      fitted_law.latent_attention.memory_ratio: 0.9878, fitted_law.exchange.one_sided.derate: 1.007,
      fitted_law.product.quantized_memory_ratio: 0.9965, fitted_law.experts.memory_ratio: 1.001,
      fitted_law.experts.block_fp8.memory_ratio: 0.9935, fitted_law.experts.fp4.memory_ratio: 1.002,
      fitted_law.experts.weight_only_memory_ratio: 1.003, fitted_law.experts.weight_only_fp4.memory_ratio: 1.003,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9956,
      fitted_law.experts.dispatched_fp4.memory_ratio: 1.004, fitted_law.attention.memory_ratio: 0.9991}
  - when: {engine: trtllm}
    oldest: 2025-07
    newest: 2025-11
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_request: 1.027, fitted_law.host.eager_s_per_kernel: 1.125,
      fitted_law.host.eager_s_per_latent_layer: 1.086, device.kernel_launch_s: 1.116, device.memory.derate: 0.9957,
      device.compute.derate: 0.9964, interconnect.intra_node.link_latency_s: 1.009,
      interconnect.intra_node.derate: 0.9904, fitted_law.product.floor_s: 1.031,
      fitted_law.elementwise.memory_ratio: 0.9944, fitted_law.elementwise.cast_memory_ratio: 0.9842,
      fitted_law.experts.floor_ratio: 1.031, fitted_law.experts.block_fp8.floor_ratio: 1.031,
      fitted_law.attention.floor_s: 0.9852, fitted_law.all_reduce.ring_latency_s: 1.032,
      fitted_law.all_reduce.quantized_bytes_ratio: 1.002, fitted_law.product.fp8_compute_ratio: 0.9932,
      fitted_law.product.block_compute_ratio: 1.005, fitted_law.experts.routing_skew: 1.004,
      fitted_law.experts.compute_ratio: 1.009, fitted_law.experts.block_fp8.compute_ratio: 1.007,
      fitted_law.product.quantized_memory_ratio: 0.9964, fitted_law.experts.memory_ratio: 0.9918,
      fitted_law.experts.block_fp8.memory_ratio: 0.9949, fitted_law.experts.fp4.memory_ratio: 0.9941,
      fitted_law.attention.memory_ratio: 1.001}
  - when: {engine: vllm}
    ratios: {
      host.front_end_s_per_request: 1.094, host.front_end_s_per_token: 1.368, host.step_s: 0.716,
      fitted_law.host.gap_s: 0.7298, fitted_law.host.gap_s_per_request: 2.919,
      fitted_law.host.stream_s_per_chunk: 1.013, fitted_law.host.request_delay_s: 1.208,
      fitted_law.host.eager_s_per_kernel: 0.9004, fitted_law.host.eager_s_per_latent_layer: 0.6189,
      fitted_law.host.eager_s_per_state_layer: 0.6053, device.kernel_launch_s: 0.975,
      interconnect.intra_node.link_latency_s: 1.015, fitted_law.product.floor_s: 0.9716,
      fitted_law.experts.floor_ratio: 1.051, fitted_law.experts.routing_ratio: 1.013,
      fitted_law.experts.fp4.floor_ratio: 1.028, fitted_law.experts.weight_only_floor_ratio: 0.9382,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.974, fitted_law.attention.floor_s: 1.029,
      fitted_law.latent_attention.floor_s: 0.9713, fitted_law.all_reduce.quantized_bytes_ratio: 0.9873,
      fitted_law.product.fp8_compute_ratio: 0.9832, fitted_law.product.block_compute_ratio: 0.9858,
      fitted_law.experts.routing_skew: 1.025, fitted_law.experts.compute_ratio: 0.9768,
      fitted_law.experts.block_fp8.compute_ratio: 0.9898, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9811,
      fitted_law.attention.compute_ratio: 0.983, fitted_law.sparse_attention.prefill_memory_ratio: 1.012,
      fitted_law.attention.memory_ratio: 0.9724}
  - when: {engine: vllm}
    oldest: 2026-05
    newest: 2026-08
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.013, host.step_s: 0.9897, fitted_law.host.gap_s_per_request: 1.008,
      fitted_law.host.stream_s_per_chunk: 1.002, fitted_law.host.request_delay_s: 1.015,
      fitted_law.host.eager_s_per_kernel: 1.002, device.kernel_launch_s: 0.9775, device.memory.derate: 1.002,
      device.compute.derate: 0.9954, interconnect.intra_node.link_latency_s: 1.02,
      interconnect.intra_node.derate: 0.9819, fitted_law.product.floor_s: 0.9666,
      fitted_law.elementwise.memory_ratio: 1.002, fitted_law.experts.floor_ratio: 1.06,
      fitted_law.experts.routing_ratio: 1.009, fitted_law.experts.fp4.floor_ratio: 1.033,
      fitted_law.experts.weight_only_floor_ratio: 0.928, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9696,
      fitted_law.attention.floor_s: 1.04, fitted_law.latent_attention.floor_s: 0.9584,
      fitted_law.all_reduce.ring_latency_s: 1.026, fitted_law.all_reduce.quantized_bytes_ratio: 0.9851,
      fitted_law.product.fp8_compute_ratio: 0.9734, fitted_law.product.block_compute_ratio: 0.9841,
      fitted_law.experts.routing_skew: 1.035, fitted_law.experts.compute_ratio: 0.9661,
      fitted_law.experts.block_fp8.compute_ratio: 0.9886, fitted_law.experts.weight_only_compute_ratio: 1.004,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9779, fitted_law.attention.compute_ratio: 0.9807,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.002, fitted_law.product.quantized_memory_ratio: 1.002,
      fitted_law.experts.memory_ratio: 0.9935, fitted_law.experts.fp4.memory_ratio: 1.006,
      fitted_law.experts.weight_only_memory_ratio: 1.008, fitted_law.experts.weight_only_fp4.memory_ratio: 1.012,
      fitted_law.attention.memory_ratio: 0.9688}
  - when: {engine: vllm}
    oldest: 2026-02
    newest: 2026-05
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.003, host.step_s: 0.9896, fitted_law.host.gap_s_per_request: 1.021,
      fitted_law.host.stream_s_per_chunk: 1.002, fitted_law.host.request_delay_s: 1.004,
      fitted_law.host.eager_s_per_kernel: 0.9877, device.kernel_launch_s: 1.061, device.memory.derate: 0.9941,
      device.compute.derate: 0.9953, interconnect.intra_node.link_latency_s: 1.012,
      interconnect.intra_node.derate: 1.004, fitted_law.product.floor_s: 0.9829,
      fitted_law.elementwise.memory_ratio: 0.9979, fitted_law.experts.floor_ratio: 1.114,
      fitted_law.experts.routing_ratio: 1.007, fitted_law.experts.block_fp8.floor_ratio: 1.04,
      fitted_law.experts.fp4.floor_ratio: 1.009, fitted_law.experts.weight_only_floor_ratio: 0.9465,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9892, fitted_law.attention.floor_s: 1.022,
      fitted_law.all_reduce.ring_latency_s: 1.028, fitted_law.all_reduce.quantized_bytes_ratio: 0.9851,
      fitted_law.product.fp8_compute_ratio: 0.9681, fitted_law.product.block_compute_ratio: 0.9777,
      fitted_law.experts.routing_skew: 1.017, fitted_law.experts.compute_ratio: 0.9636,
      fitted_law.experts.block_fp8.compute_ratio: 0.9821, fitted_law.experts.weight_only_compute_ratio: 1.007,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9813, fitted_law.attention.compute_ratio: 0.9779,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.005, fitted_law.product.quantized_memory_ratio: 1.002,
      fitted_law.experts.memory_ratio: 0.9696, fitted_law.experts.block_fp8.memory_ratio: 0.9885,
      fitted_law.experts.weight_only_memory_ratio: 1.006, fitted_law.experts.weight_only_fp4.memory_ratio: 1.009,
      fitted_law.attention.memory_ratio: 0.9657}
  - when: {engine: vllm}
    oldest: 2025-08
    newest: 2026-02
    ratios_per_month_of_age: {
      host.step_s: 1.028, fitted_law.host.gap_s: 0.9919, fitted_law.host.gap_s_per_request: 1.046,
      fitted_law.host.stream_s_per_chunk: 0.9888, fitted_law.host.request_delay_s: 1.069,
      fitted_law.host.eager_s_per_kernel: 0.8954, device.kernel_launch_s: 1.016, device.memory.derate: 0.9974,
      interconnect.intra_node.link_latency_s: 0.9608, interconnect.intra_node.derate: 1.006,
      fitted_law.product.floor_s: 0.9887, fitted_law.elementwise.memory_ratio: 0.9803,
      fitted_law.elementwise.cast_memory_ratio: 1.019, fitted_law.experts.floor_ratio: 1.06,
      fitted_law.experts.routing_ratio: 1.016, fitted_law.experts.weight_only_floor_ratio: 0.9716,
      fitted_law.experts.weight_only_fp4.floor_ratio: 1.017, fitted_law.attention.floor_s: 0.979,
      fitted_law.all_reduce.ring_latency_s: 1.012, fitted_law.all_reduce.quantized_bytes_ratio: 0.9727,
      fitted_law.product.fp8_compute_ratio: 1.019, fitted_law.product.block_compute_ratio: 0.9939,
      fitted_law.experts.routing_skew: 1.02, fitted_law.experts.compute_ratio: 0.9817,
      fitted_law.experts.weight_only_compute_ratio: 0.9954, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9749,
      fitted_law.attention.compute_ratio: 0.9826, fitted_law.product.quantized_memory_ratio: 1.003,
      fitted_law.experts.memory_ratio: 0.9843, fitted_law.experts.weight_only_memory_ratio: 0.9915,
      fitted_law.experts.weight_only_fp4.memory_ratio: 0.9966, fitted_law.attention.memory_ratio: 0.9905}
  - when: {machine: a100-sxm-80gb}
    ratios: {
      fitted_law.experts.routing_skew: 1.013, fitted_law.experts.compute_ratio: 0.987}
  - when: {machine: b200}
    ratios: {
      host.front_end_s_per_token: 1.035, fitted_law.host.gap_s_per_request: 0.9669,
      fitted_law.host.gap_s_among_ranks: 1.084, fitted_law.host.stream_s_per_chunk: 0.9054,
      fitted_law.host.request_delay_s: 1.027, fitted_law.host.eager_s_per_kernel: 1.257,
      fitted_law.host.eager_s_per_latent_layer: 1.414, fitted_law.host.eager_s_per_state_layer: 0.987,
      device.compute.derate: 0.9855, interconnect.intra_node.derate: 0.9801, fitted_law.product.floor_s: 0.9869,
      fitted_law.experts.floor_ratio: 1.022, fitted_law.experts.routing_ratio: 0.9267,
      fitted_law.experts.block_fp8.floor_ratio: 0.9896, fitted_law.experts.fp4.floor_ratio: 1.015,
      fitted_law.attention.floor_s: 1.021, fitted_law.product.fp8_compute_ratio: 0.9481,
      fitted_law.product.block_compute_ratio: 0.9628, fitted_law.experts.compute_ratio: 0.9779,
      fitted_law.experts.memory_ratio: 0.9868, fitted_law.experts.fp4.memory_ratio: 0.9836}
  - when: {machine: b300}
    ratios: {
      fitted_law.host.gap_s_per_drafting_request: 1.069, fitted_law.host.eager_s_per_kernel: 0.8338,
      fitted_law.host.eager_s_per_latent_layer: 0.9374, device.kernel_launch_s: 1.028,
      fitted_law.experts.floor_ratio: 1.039, fitted_law.experts.routing_ratio: 0.9793,
      fitted_law.experts.routing_skew: 1.021, fitted_law.experts.block_fp8.memory_ratio: 0.9875,
      fitted_law.experts.fp4.memory_ratio: 1.012}
  - when: {machine: gb200}
    ratios: {
      host.front_end_s_per_token: 1.011, fitted_law.host.gap_s_among_ranks: 0.8369,
      fitted_law.host.stream_s_per_chunk: 1.136, fitted_law.host.eager_s_per_kernel: 0.9758,
      fitted_law.host.eager_s_per_latent_layer: 0.7924, device.kernel_launch_s: 1.038,
      fitted_law.product.floor_s: 1.011, fitted_law.experts.routing_ratio: 1.045,
      fitted_law.product.fp8_compute_ratio: 1.029}
  - when: {machine: gb300}
    ratios: {
      host.front_end_s_per_token: 0.9798, fitted_law.host.gap_s_among_ranks: 0.8931,
      fitted_law.host.eager_s_per_kernel: 0.9413, fitted_law.host.eager_s_per_latent_layer: 0.9217,
      device.kernel_launch_s: 0.9316, fitted_law.experts.floor_ratio: 0.9591, fitted_law.experts.routing_ratio: 1.044,
      fitted_law.latent_attention.floor_s: 0.9808, fitted_law.product.fp8_compute_ratio: 1.034,
      fitted_law.product.block_compute_ratio: 1.016, fitted_law.experts.routing_skew: 0.9848,
      fitted_law.experts.memory_ratio: 1.015}
  - when: {machine: h100-sxm}
    ratios: {
      host.step_s: 1.033, fitted_law.host.gap_s_per_request: 1.132, fitted_law.host.gap_s_among_ranks: 1.255,
      fitted_law.host.eager_s_per_kernel: 0.8064, fitted_law.host.eager_s_per_latent_layer: 0.9194,
      device.compute.derate: 0.9897, interconnect.inter_node.link_latency_s: 1.027,
      fitted_law.experts.weight_only_floor_ratio: 0.9746, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9835,
      fitted_law.attention.floor_s: 0.987, fitted_law.product.fp8_compute_ratio: 0.9821,
      fitted_law.experts.routing_skew: 1.013, fitted_law.experts.compute_ratio: 0.9823,
      fitted_law.attention.compute_ratio: 0.9897, fitted_law.attention.memory_ratio: 0.9857}
  - when: {machine: h200-sxm}
    ratios: {
      fitted_law.host.gap_s_per_request: 0.9458, fitted_law.host.gap_s_among_ranks: 0.9101,
      fitted_law.host.eager_s_per_kernel: 1.247, fitted_law.host.eager_s_per_latent_layer: 1.216,
      fitted_law.host.eager_s_per_state_layer: 1.053, fitted_law.experts.floor_ratio: 0.9868,
      fitted_law.experts.compute_ratio: 1.015, fitted_law.experts.block_fp8.memory_ratio: 0.9888}
  - when: {machine: mi300x}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.066, fitted_law.host.request_delay_s: 1.176,
      fitted_law.host.eager_s_per_kernel: 1.12, fitted_law.experts.floor_ratio: 1.012}
  - when: {machine: mi355x}
    ratios: {
      host.step_s: 0.9796, fitted_law.host.gap_s_per_request: 0.9898,
      fitted_law.host.gap_s_per_drafting_request: 0.9846, fitted_law.host.gap_s_among_ranks: 1.079,
      fitted_law.host.eager_s_per_kernel: 0.9326, fitted_law.host.eager_s_per_state_layer: 0.964,
      fitted_law.attention.floor_s: 1.013, fitted_law.latent_attention.floor_s: 1.017}
  - when: {vendor: amd}
    ratios: {
      host.front_end_s_per_token: 1.044, host.step_s: 0.9677, fitted_law.host.gap_s_per_request: 1.1,
      fitted_law.host.gap_s_per_drafting_request: 0.9729, fitted_law.host.gap_s_among_ranks: 1.145,
      fitted_law.host.request_delay_s: 1.345, fitted_law.host.eager_s_per_kernel: 1.08,
      fitted_law.host.eager_s_per_latent_layer: 0.8841, fitted_law.host.eager_s_per_state_layer: 0.9368,
      device.kernel_launch_s: 0.8338, interconnect.intra_node.link_latency_s: 1.021,
      interconnect.intra_node.derate: 1.518, fitted_law.product.floor_s: 0.7557,
      fitted_law.elementwise.memory_ratio: 0.3991, fitted_law.elementwise.cast_memory_ratio: 1.184,
      fitted_law.experts.floor_ratio: 1.152, fitted_law.experts.routing_ratio: 0.928,
      fitted_law.experts.load_variance_ratio: 1.203, fitted_law.experts.block_fp8.floor_ratio: 1.236,
      fitted_law.experts.weight_only_floor_ratio: 0.8783, fitted_law.experts.weight_only_fp4.floor_ratio: 0.876,
      fitted_law.attention.floor_s: 2.06, fitted_law.latent_attention.floor_s: 1.941,
      fitted_law.sparse_attention.indexer_floor_s: 1.562, fitted_law.state.floor_ratio: 1.061,
      fitted_law.state.prefill_ratio: 0.5436, fitted_law.state.memory_ratio: 1.587,
      fitted_law.all_reduce.ring_latency_s: 0.9322, fitted_law.all_reduce.quantized_bytes_ratio: 0.7751,
      fitted_law.exchange.high_throughput.latency_s: 1.164, fitted_law.product.fp8_compute_ratio: 0.8865,
      fitted_law.product.fp4_compute_ratio: 1.102, fitted_law.product.block_compute_ratio: 0.9271,
      fitted_law.experts.routing_skew: 1.082, fitted_law.experts.compute_ratio: 0.7732,
      fitted_law.experts.block_fp8.compute_ratio: 0.9004, fitted_law.experts.fp4.compute_ratio: 0.8887,
      fitted_law.experts.weight_only_compute_ratio: 0.9742, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9722,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.8697,
      fitted_law.experts.dispatched_fp4.compute_ratio: 0.7775, fitted_law.attention.compute_ratio: 1.078,
      fitted_law.latent_attention.prefill_ratio: 1.029, fitted_law.latent_attention.memory_ratio: 0.9063,
      fitted_law.sparse_attention.memory_ratio: 1.032, fitted_law.sparse_attention.prefill_memory_ratio: 1.712,
      fitted_law.exchange.gather.derate: 0.8262, fitted_law.exchange.high_throughput.derate: 0.9074,
      fitted_law.product.quantized_memory_ratio: 0.9145, fitted_law.experts.memory_ratio: 0.9597,
      fitted_law.experts.block_fp8.memory_ratio: 1.026, fitted_law.experts.fp4.memory_ratio: 0.9637,
      fitted_law.experts.weight_only_memory_ratio: 0.9818, fitted_law.experts.weight_only_fp4.memory_ratio: 0.982,
      fitted_law.attention.memory_ratio: 0.9184}
  - when: {vendor: nvidia}
    ratios: {
      host.front_end_s_per_request: 1.046, host.step_s: 1.03, fitted_law.host.handoff_delay_s: 1.051,
      fitted_law.host.gap_s: 0.968, fitted_law.host.gap_s_per_request: 0.9284,
      fitted_law.host.gap_s_per_drafting_request: 1.063, fitted_law.host.gap_s_among_ranks: 0.9212,
      fitted_law.host.stream_s_per_chunk: 1.017, fitted_law.host.request_delay_s: 0.7603,
      fitted_law.host.eager_s_per_kernel: 0.9447, fitted_law.host.eager_s_per_expert_layer: 0.9139,
      fitted_law.host.eager_s_per_latent_layer: 1.151, fitted_law.host.eager_s_per_state_layer: 1.071}
  - when: {engine: atom, architecture: cdna4}
    ratios: {
      host.front_end_s_per_token: 1.024, fitted_law.host.gap_s_per_drafting_request: 1.156,
      fitted_law.host.gap_s_among_ranks: 0.9605, fitted_law.host.eager_s_per_kernel: 0.9639,
      fitted_law.host.eager_s_per_latent_layer: 0.9258, fitted_law.host.eager_s_per_state_layer: 0.9785,
      device.kernel_launch_s: 1.16, device.memory.derate: 1.012, device.compute.derate: 1.022,
      interconnect.intra_node.link_latency_s: 1.116, interconnect.intra_node.derate: 0.843,
      fitted_law.elementwise.memory_ratio: 1.059, fitted_law.experts.floor_ratio: 1.013,
      fitted_law.experts.routing_ratio: 0.9752, fitted_law.experts.block_fp8.floor_ratio: 0.9662,
      fitted_law.experts.fp4.floor_ratio: 1.053, fitted_law.attention.floor_s: 1.427,
      fitted_law.sparse_attention.indexer_floor_s: 1.539, fitted_law.state.floor_ratio: 0.7523,
      fitted_law.state.prefill_ratio: 1.19, fitted_law.state.memory_ratio: 1.211,
      fitted_law.all_reduce.ring_latency_s: 0.9318, fitted_law.product.fp8_compute_ratio: 1.096,
      fitted_law.product.fp4_compute_ratio: 1.026, fitted_law.product.block_compute_ratio: 1.067,
      fitted_law.experts.compute_ratio: 0.9781, fitted_law.experts.block_fp8.compute_ratio: 1.036,
      fitted_law.experts.fp4.compute_ratio: 0.9477, fitted_law.attention.compute_ratio: 1.011,
      fitted_law.latent_attention.memory_ratio: 1.02, fitted_law.sparse_attention.prefill_memory_ratio: 1.065,
      fitted_law.exchange.gather.derate: 0.9187, fitted_law.experts.memory_ratio: 0.9893,
      fitted_law.experts.block_fp8.memory_ratio: 1.011, fitted_law.experts.fp4.memory_ratio: 0.98,
      fitted_law.attention.memory_ratio: 0.9867}
  - when: {engine: atom, architecture: cdna4}
    oldest: 2026-01
    newest: 2026-08
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_drafting_request: 0.993, fitted_law.host.eager_s_per_kernel: 0.9944,
      device.kernel_launch_s: 1.006, interconnect.intra_node.link_latency_s: 1.003,
      interconnect.intra_node.derate: 0.991, fitted_law.elementwise.memory_ratio: 0.9968,
      fitted_law.experts.floor_ratio: 1.002, fitted_law.attention.floor_s: 1.004,
      fitted_law.latent_attention.floor_s: 1.006, fitted_law.sparse_attention.indexer_floor_s: 1.005,
      fitted_law.state.floor_ratio: 0.9967, fitted_law.experts.block_fp8.memory_ratio: 0.9977,
      fitted_law.experts.fp4.memory_ratio: 1.003}
  - when: {engine: sglang, architecture: blackwell}
    ratios: {
      host.front_end_s_per_token: 1.202, host.step_s: 1.037, fitted_law.host.handoff_delay_s: 1.043,
      fitted_law.host.gap_s_per_drafting_request: 0.9756, fitted_law.host.gap_s_among_ranks: 0.6625,
      fitted_law.host.eager_s_per_kernel: 1.013, fitted_law.host.eager_s_per_latent_layer: 0.9047,
      fitted_law.host.eager_s_per_state_layer: 0.9491, device.kernel_launch_s: 0.9871, device.memory.derate: 0.9731,
      device.compute.derate: 1.065, interconnect.intra_node.link_latency_s: 1.075,
      interconnect.intra_node.derate: 0.889, fitted_law.product.floor_s: 0.8883,
      fitted_law.elementwise.memory_ratio: 1.185, fitted_law.experts.floor_ratio: 0.8951,
      fitted_law.experts.routing_ratio: 0.5844, fitted_law.experts.load_variance_ratio: 0.6342,
      fitted_law.experts.block_fp8.floor_ratio: 0.8814, fitted_law.experts.fp4.floor_ratio: 0.7756,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.05, fitted_law.experts.dispatched_fp4.floor_ratio: 0.7295,
      fitted_law.attention.floor_s: 1.594, fitted_law.latent_attention.floor_s: 1.023,
      fitted_law.state.floor_ratio: 0.8682, fitted_law.state.memory_ratio: 1.124,
      fitted_law.all_reduce.ring_latency_s: 1.423, fitted_law.exchange.low_latency.latency_s: 0.7612,
      fitted_law.product.fp8_compute_ratio: 1.113, fitted_law.product.fp4_compute_ratio: 1.129,
      fitted_law.product.block_compute_ratio: 0.9878, fitted_law.experts.routing_skew: 0.6872,
      fitted_law.experts.block_fp8.compute_ratio: 0.8497, fitted_law.experts.fp4.compute_ratio: 1.135,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.279,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.2, fitted_law.attention.compute_ratio: 0.9564,
      fitted_law.latent_attention.compute_ratio: 1.153, fitted_law.latent_attention.prefill_ratio: 0.965,
      fitted_law.latent_attention.memory_ratio: 0.7929, fitted_law.exchange.gather.derate: 1.049,
      fitted_law.exchange.low_latency.derate: 1.334, fitted_law.exchange.high_throughput.derate: 1.101,
      fitted_law.experts.block_fp8.memory_ratio: 1.026, fitted_law.experts.fp4.memory_ratio: 1.032,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 1.021, fitted_law.experts.dispatched_fp4.memory_ratio: 1.038}
  - when: {engine: sglang, architecture: blackwell}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_among_ranks: 0.9923, fitted_law.host.eager_s_per_kernel: 1.006,
      fitted_law.host.eager_s_per_state_layer: 1.003, device.memory.derate: 0.9985, device.compute.derate: 1.002,
      interconnect.intra_node.link_latency_s: 1.003, fitted_law.experts.floor_ratio: 0.9972,
      fitted_law.experts.routing_ratio: 0.9823, fitted_law.experts.block_fp8.floor_ratio: 0.9926,
      fitted_law.attention.floor_s: 1.023, fitted_law.latent_attention.floor_s: 0.9969,
      fitted_law.state.floor_ratio: 1.01, fitted_law.exchange.low_latency.latency_s: 0.9947,
      fitted_law.product.fp8_compute_ratio: 1.003, fitted_law.experts.routing_skew: 0.9912,
      fitted_law.experts.block_fp8.compute_ratio: 0.9964, fitted_law.latent_attention.memory_ratio: 0.9954,
      fitted_law.experts.memory_ratio: 0.9974, fitted_law.experts.fp4.memory_ratio: 0.998}
  - when: {engine: sglang, architecture: blackwell-rtx}
    ratios: {
      device.compute.derate: 1.016, fitted_law.product.fp8_compute_ratio: 1.063,
      fitted_law.product.block_compute_ratio: 1.064, fitted_law.experts.routing_skew: 1.035,
      fitted_law.experts.compute_ratio: 1.046, fitted_law.experts.block_fp8.compute_ratio: 1.045}
  - when: {engine: sglang, architecture: cdna3}
    ratios: {
      fitted_law.host.eager_s_per_kernel: 1.297, device.kernel_launch_s: 1.075, device.compute.derate: 0.9874,
      interconnect.intra_node.link_latency_s: 0.9234, fitted_law.product.floor_s: 0.9387,
      fitted_law.elementwise.memory_ratio: 0.9219, fitted_law.experts.floor_ratio: 1.373,
      fitted_law.experts.block_fp8.floor_ratio: 1.21, fitted_law.attention.floor_s: 0.9366,
      fitted_law.latent_attention.floor_s: 0.841, fitted_law.product.fp8_compute_ratio: 0.9599,
      fitted_law.product.block_compute_ratio: 0.9596, fitted_law.experts.routing_skew: 1.084,
      fitted_law.experts.compute_ratio: 0.9578, fitted_law.experts.block_fp8.compute_ratio: 0.9634}
  - when: {engine: sglang, architecture: cdna3}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.eager_s_per_kernel: 1.003, device.kernel_launch_s: 1.008, fitted_law.experts.floor_ratio: 1.013,
      fitted_law.experts.block_fp8.floor_ratio: 1.008, fitted_law.attention.floor_s: 0.999,
      fitted_law.latent_attention.floor_s: 0.9969, fitted_law.product.fp8_compute_ratio: 1.001,
      fitted_law.product.block_compute_ratio: 1.001, fitted_law.experts.routing_skew: 1.002}
  - when: {engine: sglang, architecture: cdna4}
    ratios: {
      host.step_s: 0.8898, fitted_law.host.gap_s_per_drafting_request: 0.8968, fitted_law.host.gap_s_among_ranks: 1.411,
      fitted_law.host.request_delay_s: 0.9846, fitted_law.host.eager_s_per_kernel: 0.9425,
      fitted_law.host.eager_s_per_latent_layer: 0.9437, device.kernel_launch_s: 0.7475, device.compute.derate: 0.9638,
      interconnect.intra_node.link_latency_s: 0.8851, interconnect.intra_node.derate: 1.066,
      fitted_law.product.floor_s: 0.9317, fitted_law.elementwise.memory_ratio: 0.9384,
      fitted_law.experts.floor_ratio: 0.8097, fitted_law.experts.routing_ratio: 0.9451,
      fitted_law.experts.load_variance_ratio: 1.086, fitted_law.experts.block_fp8.floor_ratio: 0.9395,
      fitted_law.latent_attention.floor_s: 1.422, fitted_law.all_reduce.ring_latency_s: 0.9539,
      fitted_law.exchange.high_throughput.latency_s: 1.07, fitted_law.product.fp8_compute_ratio: 0.8646,
      fitted_law.product.fp4_compute_ratio: 0.9132, fitted_law.product.block_compute_ratio: 0.9442,
      fitted_law.experts.routing_skew: 1.102, fitted_law.experts.compute_ratio: 0.8685,
      fitted_law.experts.block_fp8.compute_ratio: 0.956, fitted_law.experts.fp4.compute_ratio: 0.9133,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9398,
      fitted_law.experts.dispatched_fp4.compute_ratio: 0.8942, fitted_law.latent_attention.memory_ratio: 0.9322,
      fitted_law.exchange.high_throughput.derate: 0.9577, fitted_law.experts.memory_ratio: 1.046,
      fitted_law.experts.fp4.memory_ratio: 1.047}
  - when: {engine: sglang, architecture: cdna4}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_among_ranks: 1.008, fitted_law.host.eager_s_per_kernel: 0.9939,
      device.kernel_launch_s: 0.9976, fitted_law.latent_attention.floor_s: 1.041,
      fitted_law.product.fp8_compute_ratio: 0.9989, fitted_law.product.fp4_compute_ratio: 0.996,
      fitted_law.product.block_compute_ratio: 1.003, fitted_law.experts.routing_skew: 1.005,
      fitted_law.experts.compute_ratio: 0.9986, fitted_law.experts.block_fp8.compute_ratio: 1.002,
      fitted_law.experts.fp4.compute_ratio: 0.9962, fitted_law.experts.dispatched_fp4.compute_ratio: 0.9976}
  - when: {engine: sglang, architecture: hopper}
    ratios: {
      host.front_end_s_per_token: 0.9041, fitted_law.host.handoff_delay_s: 1.065,
      fitted_law.host.gap_s_per_request: 1.24, fitted_law.host.gap_s_among_ranks: 1.342,
      fitted_law.host.eager_s_per_kernel: 0.9071, fitted_law.host.eager_s_per_latent_layer: 1.406,
      fitted_law.host.eager_s_per_state_layer: 1.231, device.kernel_launch_s: 1.083, device.memory.derate: 1.06,
      device.compute.derate: 0.9518, interconnect.intra_node.link_latency_s: 1.018,
      interconnect.intra_node.derate: 1.085, interconnect.inter_node.link_latency_s: 1.578,
      fitted_law.elementwise.memory_ratio: 0.7542, fitted_law.elementwise.cast_memory_ratio: 0.9748,
      fitted_law.experts.floor_ratio: 0.9761, fitted_law.experts.routing_ratio: 1.253,
      fitted_law.experts.block_fp8.floor_ratio: 1.039, fitted_law.attention.floor_s: 1.045,
      fitted_law.latent_attention.floor_s: 0.9253, fitted_law.sparse_attention.indexer_floor_s: 1.685,
      fitted_law.state.floor_ratio: 1.185, fitted_law.all_reduce.quantized_bytes_ratio: 1.266,
      fitted_law.product.fp8_compute_ratio: 0.7337, fitted_law.product.block_compute_ratio: 1.06,
      fitted_law.experts.routing_skew: 1.109, fitted_law.experts.compute_ratio: 1.39,
      fitted_law.experts.block_fp8.compute_ratio: 1.022, fitted_law.latent_attention.prefill_ratio: 1.065,
      fitted_law.latent_attention.memory_ratio: 1.179, fitted_law.product.quantized_memory_ratio: 0.9638,
      fitted_law.experts.memory_ratio: 1.094, fitted_law.attention.memory_ratio: 0.9587}
  - when: {engine: sglang, architecture: hopper}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_among_ranks: 1.007, fitted_law.host.eager_s_per_kernel: 0.9676,
      fitted_law.host.eager_s_per_latent_layer: 1.001, fitted_law.host.eager_s_per_state_layer: 1.006,
      device.kernel_launch_s: 1.002, device.memory.derate: 1.001, device.compute.derate: 0.9989,
      interconnect.intra_node.derate: 1.002, interconnect.inter_node.link_latency_s: 1.009,
      fitted_law.elementwise.memory_ratio: 0.995, fitted_law.experts.block_fp8.floor_ratio: 1.002,
      fitted_law.attention.floor_s: 0.999, fitted_law.all_reduce.quantized_bytes_ratio: 1.006,
      fitted_law.product.fp8_compute_ratio: 0.9923, fitted_law.experts.routing_skew: 1.005,
      fitted_law.experts.compute_ratio: 1.009, fitted_law.attention.memory_ratio: 0.9983}
  - when: {engine: trtllm, architecture: blackwell}
    ratios: {
      host.front_end_s_per_request: 1.082, host.front_end_s_per_token: 0.8838, host.step_s: 0.9579,
      fitted_law.host.gap_s_per_draft: 0.9298, fitted_law.host.gap_s: 0.972, fitted_law.host.gap_s_per_request: 0.85,
      fitted_law.host.gap_s_per_drafting_request: 0.9109, fitted_law.host.gap_s_among_ranks: 0.7564,
      fitted_law.host.stream_s_per_chunk: 1.113, fitted_law.host.request_delay_s: 1.313,
      fitted_law.host.eager_s_per_kernel: 0.856, fitted_law.host.eager_s_per_expert_layer: 0.9313,
      fitted_law.host.eager_s_per_latent_layer: 0.9824, device.kernel_launch_s: 0.8977, device.memory.derate: 0.9894,
      device.compute.derate: 1.012, interconnect.intra_node.link_latency_s: 0.83,
      interconnect.intra_node.derate: 0.8733, fitted_law.product.floor_s: 0.8865,
      fitted_law.elementwise.memory_ratio: 0.8422, fitted_law.elementwise.cast_memory_ratio: 0.9365,
      fitted_law.experts.floor_ratio: 0.9485, fitted_law.experts.routing_ratio: 1.136,
      fitted_law.experts.load_variance_ratio: 1.037, fitted_law.experts.block_fp8.floor_ratio: 1.235,
      fitted_law.experts.fp4.floor_ratio: 0.8584, fitted_law.experts.weight_only_floor_ratio: 0.9286,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9276,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.139, fitted_law.experts.dispatched_fp4.floor_ratio: 0.8755,
      fitted_law.latent_attention.floor_s: 0.8752, fitted_law.all_reduce.ring_latency_s: 1.044,
      fitted_law.exchange.gather.latency_s: 0.8982, fitted_law.product.fp8_compute_ratio: 0.9721,
      fitted_law.product.fp4_compute_ratio: 1.023, fitted_law.product.block_compute_ratio: 0.9408,
      fitted_law.experts.routing_skew: 0.9767, fitted_law.experts.compute_ratio: 1.121,
      fitted_law.experts.block_fp8.compute_ratio: 1.037, fitted_law.experts.fp4.compute_ratio: 1.058,
      fitted_law.experts.weight_only_compute_ratio: 1.014, fitted_law.experts.weight_only_fp4.compute_ratio: 1.014,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.8843,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.099, fitted_law.attention.compute_ratio: 0.9063,
      fitted_law.latent_attention.compute_ratio: 1.203, fitted_law.latent_attention.prefill_ratio: 0.8997,
      fitted_law.latent_attention.memory_ratio: 0.9821, fitted_law.exchange.gather.derate: 1.125,
      fitted_law.exchange.one_sided.derate: 1.096, fitted_law.product.quantized_memory_ratio: 0.9823,
      fitted_law.experts.memory_ratio: 1.016, fitted_law.experts.fp4.memory_ratio: 0.9642,
      fitted_law.experts.weight_only_memory_ratio: 1.015, fitted_law.experts.weight_only_fp4.memory_ratio: 1.015,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9147, fitted_law.attention.memory_ratio: 0.8597}
  - when: {engine: trtllm, architecture: blackwell}
    oldest: 2025-07
    newest: 2026-05
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 0.9943, fitted_law.host.gap_s_per_drafting_request: 0.9977,
      fitted_law.host.gap_s_among_ranks: 0.9862, fitted_law.host.stream_s_per_chunk: 1.002,
      fitted_law.host.request_delay_s: 1.001, fitted_law.host.eager_s_per_kernel: 0.969, device.kernel_launch_s: 1.02,
      device.memory.derate: 0.9987, device.compute.derate: 1.001, interconnect.intra_node.derate: 0.996,
      fitted_law.product.floor_s: 1.002, fitted_law.elementwise.memory_ratio: 0.9978,
      fitted_law.experts.floor_ratio: 1.007, fitted_law.experts.block_fp8.floor_ratio: 1.014,
      fitted_law.experts.fp4.floor_ratio: 0.9972, fitted_law.experts.weight_only_floor_ratio: 0.997,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9969, fitted_law.experts.dispatched_fp4.floor_ratio: 0.9957,
      fitted_law.attention.floor_s: 0.9988, fitted_law.exchange.one_sided.latency_s: 0.9961,
      fitted_law.product.fp8_compute_ratio: 0.9985, fitted_law.product.fp4_compute_ratio: 1.002,
      fitted_law.product.block_compute_ratio: 0.9965, fitted_law.experts.routing_skew: 0.9926,
      fitted_law.experts.compute_ratio: 1.004, fitted_law.experts.block_fp8.compute_ratio: 0.999,
      fitted_law.experts.fp4.compute_ratio: 1.002, fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9978,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.002, fitted_law.attention.compute_ratio: 0.999,
      fitted_law.latent_attention.compute_ratio: 1.004, fitted_law.latent_attention.memory_ratio: 0.9977,
      fitted_law.exchange.one_sided.derate: 1.002, fitted_law.experts.memory_ratio: 0.9962,
      fitted_law.experts.block_fp8.memory_ratio: 0.9949, fitted_law.experts.weight_only_memory_ratio: 1.001,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.001,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9983}
  - when: {engine: trtllm, architecture: blackwell-rtx}
    ratios: {
      device.memory.derate: 1.036, device.compute.derate: 1.055, interconnect.intra_node.derate: 1.138,
      fitted_law.product.fp8_compute_ratio: 1.073, fitted_law.product.fp4_compute_ratio: 1.071,
      fitted_law.attention.compute_ratio: 1.147, fitted_law.attention.memory_ratio: 1.093}
  - when: {engine: trtllm, architecture: hopper}
    ratios: {
      host.step_s: 1.18, fitted_law.host.gap_s_per_request: 1.2, fitted_law.host.gap_s_among_ranks: 1.268,
      fitted_law.host.request_delay_s: 0.7621, fitted_law.host.eager_s_per_kernel: 1.154,
      fitted_law.host.eager_s_per_latent_layer: 1.122, device.kernel_launch_s: 1.11, device.memory.derate: 0.982,
      device.compute.derate: 0.9557, interconnect.intra_node.link_latency_s: 0.9711,
      interconnect.intra_node.derate: 1.017, interconnect.inter_node.link_latency_s: 1.35,
      fitted_law.product.floor_s: 1.096, fitted_law.elementwise.memory_ratio: 1.039,
      fitted_law.elementwise.cast_memory_ratio: 0.9585, fitted_law.experts.floor_ratio: 0.902,
      fitted_law.experts.routing_ratio: 0.8036, fitted_law.experts.load_variance_ratio: 1.182,
      fitted_law.experts.block_fp8.floor_ratio: 0.8617, fitted_law.attention.floor_s: 0.8923,
      fitted_law.all_reduce.ring_latency_s: 1.54, fitted_law.all_reduce.quantized_bytes_ratio: 0.9104,
      fitted_law.exchange.one_sided.latency_s: 1.079, fitted_law.product.fp8_compute_ratio: 1.08,
      fitted_law.product.block_compute_ratio: 0.9774, fitted_law.experts.routing_skew: 1.166,
      fitted_law.experts.compute_ratio: 0.9108, fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9243,
      fitted_law.attention.compute_ratio: 0.9891, fitted_law.latent_attention.compute_ratio: 0.8276,
      fitted_law.latent_attention.prefill_ratio: 0.9492, fitted_law.latent_attention.memory_ratio: 0.8573,
      fitted_law.exchange.one_sided.derate: 0.9865, fitted_law.experts.memory_ratio: 0.9585,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9877, fitted_law.attention.memory_ratio: 1.047}
  - when: {engine: trtllm, architecture: hopper}
    oldest: 2025-07
    newest: 2026-05
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_request: 1.011, fitted_law.host.eager_s_per_kernel: 1.018,
      fitted_law.host.eager_s_per_latent_layer: 1.009, device.kernel_launch_s: 0.9985, device.compute.derate: 0.9976,
      interconnect.intra_node.link_latency_s: 0.9991, interconnect.intra_node.derate: 0.999,
      fitted_law.product.floor_s: 1.003, fitted_law.elementwise.memory_ratio: 0.999,
      fitted_law.elementwise.cast_memory_ratio: 0.9944, fitted_law.experts.floor_ratio: 0.9934,
      fitted_law.experts.block_fp8.floor_ratio: 0.9929, fitted_law.attention.floor_s: 0.9957,
      fitted_law.all_reduce.ring_latency_s: 1.015, fitted_law.product.fp8_compute_ratio: 0.9983,
      fitted_law.experts.routing_skew: 1.011, fitted_law.experts.block_fp8.compute_ratio: 1.001,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9986, fitted_law.latent_attention.memory_ratio: 0.9957,
      fitted_law.experts.memory_ratio: 1.002, fitted_law.experts.block_fp8.memory_ratio: 1.003}
  - when: {engine: vllm, architecture: ada}
    ratios: {
      fitted_law.experts.memory_ratio: 0.9741, fitted_law.experts.weight_only_memory_ratio: 0.9747}
  - when: {engine: vllm, architecture: ada}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      device.compute.derate: 1.001, fitted_law.experts.routing_skew: 1.001,
      fitted_law.product.quantized_memory_ratio: 1.004, fitted_law.experts.memory_ratio: 0.9942,
      fitted_law.experts.weight_only_memory_ratio: 0.9943, fitted_law.attention.memory_ratio: 0.9986}
  - when: {engine: vllm, architecture: ampere}
    ratios: {
      device.compute.derate: 0.9897, fitted_law.experts.routing_skew: 1.054, fitted_law.experts.compute_ratio: 0.949,
      fitted_law.experts.weight_only_compute_ratio: 0.9634, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9628,
      fitted_law.attention.compute_ratio: 0.9764}
  - when: {engine: vllm, architecture: ampere}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      device.memory.derate: 1.001, device.compute.derate: 0.9971, fitted_law.experts.routing_ratio: 0.9944,
      fitted_law.experts.routing_skew: 1.015, fitted_law.experts.compute_ratio: 0.9856,
      fitted_law.experts.weight_only_compute_ratio: 0.9897, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9895,
      fitted_law.attention.compute_ratio: 0.9934}
  - when: {engine: vllm, architecture: blackwell}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.122, fitted_law.host.request_delay_s: 0.743,
      fitted_law.host.eager_s_per_kernel: 0.9897, device.kernel_launch_s: 0.9734,
      interconnect.intra_node.derate: 0.9601, fitted_law.product.floor_s: 0.9535, fitted_law.experts.floor_ratio: 1.141,
      fitted_law.experts.block_fp8.floor_ratio: 1.065, fitted_law.experts.fp4.floor_ratio: 1.065,
      fitted_law.experts.weight_only_floor_ratio: 0.9803, fitted_law.experts.weight_only_fp4.floor_ratio: 1.019,
      fitted_law.attention.floor_s: 1.128, fitted_law.all_reduce.quantized_bytes_ratio: 1.045,
      fitted_law.product.fp8_compute_ratio: 0.9898, fitted_law.experts.routing_skew: 1.015,
      fitted_law.experts.compute_ratio: 1.031, fitted_law.experts.weight_only_compute_ratio: 1.037,
      fitted_law.experts.memory_ratio: 1.025, fitted_law.experts.fp4.memory_ratio: 1.011,
      fitted_law.experts.weight_only_memory_ratio: 1.016, fitted_law.attention.memory_ratio: 0.9854}
  - when: {engine: vllm, architecture: blackwell}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 0.9968, fitted_law.host.gap_s_per_request: 0.9967,
      fitted_law.host.request_delay_s: 0.9748, fitted_law.host.eager_s_per_kernel: 0.9796,
      device.kernel_launch_s: 0.9812, device.compute.derate: 1.001, interconnect.intra_node.link_latency_s: 0.9844,
      interconnect.intra_node.derate: 0.9915, fitted_law.product.floor_s: 0.9904,
      fitted_law.elementwise.memory_ratio: 0.9979, fitted_law.experts.floor_ratio: 1.017,
      fitted_law.experts.block_fp8.floor_ratio: 1.012, fitted_law.experts.fp4.floor_ratio: 1.007,
      fitted_law.experts.weight_only_floor_ratio: 0.9936, fitted_law.experts.weight_only_fp4.floor_ratio: 1.001,
      fitted_law.attention.floor_s: 1.008, fitted_law.all_reduce.quantized_bytes_ratio: 1.014,
      fitted_law.product.fp8_compute_ratio: 0.9962, fitted_law.experts.routing_skew: 0.9987,
      fitted_law.experts.compute_ratio: 1.006, fitted_law.experts.weight_only_compute_ratio: 1.008,
      fitted_law.experts.weight_only_fp4.compute_ratio: 1.005, fitted_law.product.quantized_memory_ratio: 0.9987,
      fitted_law.experts.memory_ratio: 1.002, fitted_law.experts.weight_only_memory_ratio: 1.003,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.001, fitted_law.attention.memory_ratio: 0.9977}
  - when: {engine: vllm, architecture: blackwell-rtx}
    ratios: {
      device.kernel_launch_s: 1.264, device.memory.derate: 0.9271, device.compute.derate: 0.8944,
      interconnect.intra_node.link_latency_s: 1.5, interconnect.intra_node.derate: 0.8759,
      fitted_law.product.floor_s: 1.054, fitted_law.experts.floor_ratio: 1.038,
      fitted_law.experts.block_fp8.floor_ratio: 0.7263, fitted_law.experts.weight_only_floor_ratio: 1.014,
      fitted_law.attention.floor_s: 1.104, fitted_law.product.fp8_compute_ratio: 0.8438,
      fitted_law.product.block_compute_ratio: 0.8028, fitted_law.experts.routing_skew: 1.119,
      fitted_law.experts.compute_ratio: 1.035, fitted_law.experts.block_fp8.compute_ratio: 0.8377,
      fitted_law.experts.weight_only_compute_ratio: 1.196, fitted_law.experts.memory_ratio: 0.8795,
      fitted_law.experts.weight_only_memory_ratio: 0.9777, fitted_law.attention.memory_ratio: 0.9706}
  - when: {engine: vllm, architecture: blackwell-rtx}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      device.kernel_launch_s: 1.007, device.memory.derate: 0.9991, device.compute.derate: 0.9989,
      interconnect.intra_node.derate: 1.002, fitted_law.experts.weight_only_floor_ratio: 0.9977,
      fitted_law.product.fp8_compute_ratio: 0.9974, fitted_law.product.block_compute_ratio: 0.9959,
      fitted_law.experts.routing_skew: 1.006, fitted_law.experts.compute_ratio: 1.006,
      fitted_law.experts.block_fp8.compute_ratio: 0.9967, fitted_law.experts.weight_only_compute_ratio: 1.008,
      fitted_law.experts.memory_ratio: 0.9972, fitted_law.attention.memory_ratio: 1.001}
  - when: {engine: vllm, architecture: cdna3}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.292, fitted_law.host.request_delay_s: 1.706,
      fitted_law.host.eager_s_per_kernel: 1.212, device.kernel_launch_s: 1.024, device.memory.derate: 0.9729,
      device.compute.derate: 0.9895, interconnect.intra_node.derate: 1.052, fitted_law.elementwise.memory_ratio: 0.8505,
      fitted_law.experts.floor_ratio: 1.021, fitted_law.attention.floor_s: 1.013,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9226, fitted_law.product.fp8_compute_ratio: 0.981,
      fitted_law.experts.routing_skew: 0.9366, fitted_law.experts.compute_ratio: 0.9797,
      fitted_law.experts.weight_only_compute_ratio: 0.9783, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9775,
      fitted_law.product.quantized_memory_ratio: 0.9644, fitted_law.experts.memory_ratio: 0.9639,
      fitted_law.experts.weight_only_memory_ratio: 0.9649, fitted_law.experts.weight_only_fp4.memory_ratio: 0.9648,
      fitted_law.attention.memory_ratio: 0.9873}
  - when: {engine: vllm, architecture: cdna3}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_request: 1.022, fitted_law.host.request_delay_s: 1.046,
      fitted_law.host.eager_s_per_kernel: 1.016, device.kernel_launch_s: 1.001, device.memory.derate: 0.9987,
      interconnect.intra_node.derate: 1.002, fitted_law.elementwise.memory_ratio: 0.9924,
      fitted_law.experts.floor_ratio: 1.001, fitted_law.all_reduce.quantized_bytes_ratio: 0.9962,
      fitted_law.product.fp8_compute_ratio: 0.9991, fitted_law.experts.routing_skew: 0.9969,
      fitted_law.experts.compute_ratio: 0.999, fitted_law.experts.weight_only_compute_ratio: 0.999,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9989, fitted_law.product.quantized_memory_ratio: 0.9983,
      fitted_law.experts.memory_ratio: 0.9983, fitted_law.experts.weight_only_memory_ratio: 0.9983,
      fitted_law.experts.weight_only_fp4.memory_ratio: 0.9983}
  - when: {engine: vllm, architecture: cdna4}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.086, fitted_law.host.request_delay_s: 1.038,
      fitted_law.host.eager_s_per_kernel: 0.8327, fitted_law.host.eager_s_per_state_layer: 0.8824,
      device.kernel_launch_s: 0.9662, device.memory.derate: 1.014, device.compute.derate: 1.044,
      interconnect.intra_node.link_latency_s: 1.114, interconnect.intra_node.derate: 1.258,
      fitted_law.product.floor_s: 1.015, fitted_law.elementwise.memory_ratio: 0.8529,
      fitted_law.experts.floor_ratio: 0.9256, fitted_law.experts.routing_ratio: 1.078,
      fitted_law.experts.weight_only_floor_ratio: 0.9425, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9407,
      fitted_law.attention.floor_s: 1.019, fitted_law.latent_attention.floor_s: 1.117,
      fitted_law.sparse_attention.indexer_floor_s: 0.7925, fitted_law.state.floor_ratio: 1.365,
      fitted_law.state.prefill_ratio: 0.6408, fitted_law.state.memory_ratio: 1.014,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9679, fitted_law.product.fp8_compute_ratio: 1.063,
      fitted_law.product.fp4_compute_ratio: 1.115, fitted_law.experts.routing_skew: 0.9287,
      fitted_law.experts.compute_ratio: 1.119, fitted_law.experts.fp4.compute_ratio: 1.096,
      fitted_law.experts.weight_only_compute_ratio: 1.01, fitted_law.experts.weight_only_fp4.compute_ratio: 1.01,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.192, fitted_law.product.quantized_memory_ratio: 0.9809,
      fitted_law.experts.fp4.memory_ratio: 0.9589, fitted_law.experts.weight_only_memory_ratio: 1.028,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.028, fitted_law.attention.memory_ratio: 0.9896}
  - when: {engine: vllm, architecture: cdna4}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.002, fitted_law.host.gap_s_per_request: 0.9891,
      fitted_law.host.request_delay_s: 1.008, device.kernel_launch_s: 1.004,
      interconnect.intra_node.link_latency_s: 1.007, interconnect.intra_node.derate: 0.9986,
      fitted_law.elementwise.memory_ratio: 0.9943, fitted_law.experts.floor_ratio: 0.997,
      fitted_law.experts.weight_only_floor_ratio: 0.9972, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9971,
      fitted_law.attention.floor_s: 1.005, fitted_law.all_reduce.quantized_bytes_ratio: 0.9985,
      fitted_law.product.fp8_compute_ratio: 0.9978, fitted_law.product.quantized_memory_ratio: 0.999,
      fitted_law.experts.memory_ratio: 1.001, fitted_law.experts.weight_only_memory_ratio: 1.001,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.001}
  - when: {engine: vllm, architecture: hopper}
    ratios: {
      host.step_s: 1.113, fitted_law.host.gap_s_per_request: 0.8843, fitted_law.host.stream_s_per_chunk: 1.055,
      fitted_law.host.eager_s_per_kernel: 0.9756, device.kernel_launch_s: 0.9751,
      interconnect.intra_node.link_latency_s: 0.962, interconnect.intra_node.derate: 1.035,
      fitted_law.elementwise.memory_ratio: 1.073, fitted_law.experts.floor_ratio: 0.9784,
      fitted_law.experts.routing_ratio: 1.029, fitted_law.experts.block_fp8.floor_ratio: 0.983,
      fitted_law.experts.weight_only_floor_ratio: 0.8929, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9302,
      fitted_law.attention.floor_s: 0.9542, fitted_law.product.block_compute_ratio: 0.9861,
      fitted_law.experts.routing_skew: 0.9897, fitted_law.experts.compute_ratio: 0.9565,
      fitted_law.experts.weight_only_compute_ratio: 0.9896, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9733,
      fitted_law.attention.compute_ratio: 0.9827, fitted_law.experts.weight_only_memory_ratio: 1.03,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.014, fitted_law.attention.memory_ratio: 0.969}
  - when: {engine: vllm, architecture: hopper}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 0.999, host.step_s: 1.014, fitted_law.host.gap_s_per_request: 1.009,
      fitted_law.host.stream_s_per_chunk: 1.003, device.kernel_launch_s: 1.024,
      interconnect.intra_node.link_latency_s: 0.9968, interconnect.intra_node.derate: 1.008,
      fitted_law.elementwise.memory_ratio: 1.016, fitted_law.experts.floor_ratio: 1.02,
      fitted_law.experts.routing_ratio: 1.009, fitted_law.experts.block_fp8.floor_ratio: 1.003,
      fitted_law.experts.weight_only_floor_ratio: 0.9875, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9971,
      fitted_law.attention.floor_s: 0.9978, fitted_law.all_reduce.quantized_bytes_ratio: 0.9827,
      fitted_law.product.fp8_compute_ratio: 1.003, fitted_law.product.block_compute_ratio: 0.9963,
      fitted_law.experts.routing_skew: 0.9936, fitted_law.experts.compute_ratio: 0.9904,
      fitted_law.experts.block_fp8.compute_ratio: 0.9974, fitted_law.experts.weight_only_compute_ratio: 0.9971,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9951, fitted_law.attention.compute_ratio: 0.9967,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.002, fitted_law.product.quantized_memory_ratio: 1.002,
      fitted_law.experts.memory_ratio: 0.9981, fitted_law.experts.block_fp8.memory_ratio: 0.9973,
      fitted_law.experts.weight_only_memory_ratio: 1.004, fitted_law.experts.weight_only_fp4.memory_ratio: 1.002,
      fitted_law.attention.memory_ratio: 0.9931}
