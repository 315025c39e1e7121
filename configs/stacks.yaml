# What engines make of a machine's bare times: see docs/cost.md. Written by scripts/refit.
# Fitted on the serving runs that docs/accuracy.md credits.
layers:
  - when: {}
    ratios: {
      host.front_end_s_per_request: 1.957, host.front_end_s_per_token: 2.129, host.step_s: 0.5928,
      host.step_s_per_request: 0.6212, fitted_law.host.gap_s: 0.4438, fitted_law.host.gap_s_per_request: 1.348,
      fitted_law.host.gap_s_per_draft: 1.28, fitted_law.host.gap_s_per_drafting_request: 1.301,
      fitted_law.host.gap_s_among_ranks: 2.779, fitted_law.host.stream_s_per_chunk: 1.201,
      fitted_law.host.request_delay_s: 1.242, fitted_law.host.handoff_delay_s: 1.868,
      fitted_law.host.eager_s_per_kernel: 1.342, fitted_law.host.eager_s_per_expert_layer: 0.1696,
      fitted_law.host.eager_s_per_latent_layer: 1.401, fitted_law.host.eager_s_per_state_layer: 1.087,
      device.kernel_launch_s: 0.973, interconnect.inter_node.link_latency_s: 1.034, fitted_law.product.floor_s: 0.9508,
      fitted_law.elementwise.memory_ratio: 0.9841, fitted_law.experts.floor_ratio: 1.036,
      fitted_law.experts.load_variance_ratio: 0.9871, fitted_law.experts.block_fp8.floor_ratio: 1.013,
      fitted_law.experts.weight_only_floor_ratio: 0.9372, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9704,
      fitted_law.experts.dispatched_fp4.floor_ratio: 0.9752, fitted_law.attention.floor_s: 1.079,
      fitted_law.latent_attention.floor_s: 0.9761, fitted_law.sparse_attention.indexer_floor_s: 1.049,
      fitted_law.state.memory_ratio: 1.024, fitted_law.all_reduce.ring_latency_s: 1.054,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9845, fitted_law.product.fp8_compute_ratio: 0.9757,
      fitted_law.product.fp4_compute_ratio: 1.01, fitted_law.experts.routing_skew: 1.032,
      fitted_law.experts.compute_ratio: 0.9871, fitted_law.experts.block_fp8.compute_ratio: 0.9796,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9707,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9895, fitted_law.attention.compute_ratio: 0.9875,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.012, fitted_law.attention.memory_ratio: 0.9653}
  - when: {architecture: ada}
    ratios: {
      fitted_law.experts.memory_ratio: 0.9882, fitted_law.experts.weight_only_memory_ratio: 0.9881}
  - when: {architecture: ampere}
    ratios: {
      fitted_law.experts.routing_skew: 1.032, fitted_law.experts.compute_ratio: 0.9781,
      fitted_law.experts.weight_only_compute_ratio: 0.9782, fitted_law.experts.weight_only_fp4.compute_ratio: 0.978}
  - when: {architecture: blackwell}
    ratios: {
      host.front_end_s_per_request: 1.02, host.front_end_s_per_token: 0.9895, fitted_law.host.gap_s_per_request: 0.9145,
      fitted_law.host.gap_s_per_draft: 0.9194, fitted_law.host.gap_s_per_drafting_request: 0.9873,
      fitted_law.host.gap_s_among_ranks: 0.8217, fitted_law.host.stream_s_per_chunk: 1.013,
      fitted_law.host.request_delay_s: 0.9794, fitted_law.host.handoff_delay_s: 1.054,
      fitted_law.host.eager_s_per_kernel: 0.9499, fitted_law.host.eager_s_per_latent_layer: 0.9438,
      fitted_law.host.eager_s_per_state_layer: 0.9744, device.kernel_launch_s: 0.9799,
      interconnect.intra_node.derate: 0.9641, fitted_law.product.floor_s: 0.9629, fitted_law.experts.floor_ratio: 1.05,
      fitted_law.experts.routing_ratio: 0.9685, fitted_law.experts.load_variance_ratio: 0.9766,
      fitted_law.experts.block_fp8.floor_ratio: 1.031, fitted_law.experts.weight_only_floor_ratio: 0.985,
      fitted_law.experts.dispatched_fp4.floor_ratio: 0.9736, fitted_law.attention.floor_s: 1.088,
      fitted_law.latent_attention.floor_s: 0.957, fitted_law.state.floor_ratio: 0.989,
      fitted_law.experts.routing_skew: 0.9866, fitted_law.experts.compute_ratio: 1.014,
      fitted_law.experts.block_fp8.compute_ratio: 0.9888, fitted_law.latent_attention.compute_ratio: 1.015,
      fitted_law.latent_attention.memory_ratio: 0.9875, fitted_law.attention.memory_ratio: 0.9838}
  - when: {architecture: blackwell-rtx}
    ratios: {
      fitted_law.host.request_delay_s: 1.02, device.kernel_launch_s: 1.655, device.memory.derate: 0.981,
      device.compute.derate: 0.9392, interconnect.intra_node.link_latency_s: 1.796,
      interconnect.intra_node.derate: 1.015, fitted_law.product.floor_s: 1.064, fitted_law.experts.floor_ratio: 1.045,
      fitted_law.experts.routing_ratio: 1.275, fitted_law.experts.block_fp8.floor_ratio: 0.6848,
      fitted_law.experts.weight_only_floor_ratio: 1.088, fitted_law.attention.floor_s: 1.156,
      fitted_law.state.floor_ratio: 0.8454, fitted_law.all_reduce.ring_latency_s: 1.077,
      fitted_law.product.fp8_compute_ratio: 0.9187, fitted_law.product.fp4_compute_ratio: 1.106,
      fitted_law.product.block_compute_ratio: 0.788, fitted_law.experts.routing_skew: 1.098,
      fitted_law.experts.compute_ratio: 1.135, fitted_law.experts.block_fp8.compute_ratio: 0.8226,
      fitted_law.experts.weight_only_compute_ratio: 1.309, fitted_law.attention.compute_ratio: 1.213,
      fitted_law.product.quantized_memory_ratio: 1.023, fitted_law.experts.memory_ratio: 1.066,
      fitted_law.experts.block_fp8.memory_ratio: 1.291, fitted_law.experts.weight_only_memory_ratio: 0.9354,
      fitted_law.attention.memory_ratio: 1.022}
  - when: {architecture: cdna3}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.031, fitted_law.host.eager_s_per_kernel: 1.145,
      device.kernel_launch_s: 1.155, device.memory.derate: 0.9633, device.compute.derate: 0.9683,
      interconnect.intra_node.link_latency_s: 0.8753, interconnect.intra_node.derate: 1.025,
      fitted_law.product.floor_s: 0.9101, fitted_law.elementwise.memory_ratio: 0.6632,
      fitted_law.experts.floor_ratio: 1.5, fitted_law.experts.routing_ratio: 0.9419,
      fitted_law.experts.block_fp8.floor_ratio: 1.586, fitted_law.experts.weight_only_floor_ratio: 1.059,
      fitted_law.experts.weight_only_fp4.floor_ratio: 1.054, fitted_law.attention.floor_s: 0.967,
      fitted_law.latent_attention.floor_s: 0.7717, fitted_law.all_reduce.ring_latency_s: 0.9755,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.8916, fitted_law.product.fp8_compute_ratio: 0.9043,
      fitted_law.product.block_compute_ratio: 0.9332, fitted_law.experts.routing_skew: 0.9605,
      fitted_law.experts.compute_ratio: 0.8972, fitted_law.experts.block_fp8.compute_ratio: 0.9378,
      fitted_law.experts.weight_only_compute_ratio: 0.9617, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9602,
      fitted_law.latent_attention.memory_ratio: 0.9669, fitted_law.product.quantized_memory_ratio: 0.9475,
      fitted_law.experts.memory_ratio: 0.9735, fitted_law.experts.block_fp8.memory_ratio: 1.041,
      fitted_law.experts.weight_only_memory_ratio: 0.9331, fitted_law.experts.weight_only_fp4.memory_ratio: 0.9333}
  - when: {architecture: cdna4}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.011, fitted_law.host.gap_s_among_ranks: 1.135,
      fitted_law.host.request_delay_s: 1.041, fitted_law.host.handoff_delay_s: 0.9928,
      fitted_law.host.eager_s_per_kernel: 0.9281, fitted_law.host.eager_s_per_state_layer: 0.9621,
      device.kernel_launch_s: 0.7441, device.memory.derate: 1.046, device.compute.derate: 1.056,
      interconnect.intra_node.link_latency_s: 1.141, interconnect.intra_node.derate: 1.321,
      fitted_law.product.floor_s: 0.9061, fitted_law.elementwise.memory_ratio: 0.8081,
      fitted_law.elementwise.cast_memory_ratio: 1.114, fitted_law.experts.floor_ratio: 0.7237,
      fitted_law.experts.routing_ratio: 1.031, fitted_law.experts.load_variance_ratio: 1.094,
      fitted_law.experts.block_fp8.floor_ratio: 0.825, fitted_law.experts.weight_only_floor_ratio: 0.8829,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.8843, fitted_law.attention.floor_s: 1.766,
      fitted_law.latent_attention.floor_s: 2.1, fitted_law.sparse_attention.indexer_floor_s: 1.369,
      fitted_law.state.floor_ratio: 1.046, fitted_law.state.prefill_ratio: 0.6506, fitted_law.state.memory_ratio: 1.368,
      fitted_law.all_reduce.ring_latency_s: 0.8031, fitted_law.all_reduce.quantized_bytes_ratio: 0.9332,
      fitted_law.exchange.high_throughput.latency_s: 1.128, fitted_law.product.fp4_compute_ratio: 1.068,
      fitted_law.experts.routing_skew: 1.083, fitted_law.experts.compute_ratio: 0.9238,
      fitted_law.experts.block_fp8.compute_ratio: 0.9802, fitted_law.experts.fp4.compute_ratio: 0.9219,
      fitted_law.experts.weight_only_compute_ratio: 1.021, fitted_law.experts.weight_only_fp4.compute_ratio: 1.021,
      fitted_law.experts.dispatched_fp4.compute_ratio: 0.8262, fitted_law.attention.compute_ratio: 1.068,
      fitted_law.latent_attention.memory_ratio: 0.9237, fitted_law.sparse_attention.prefill_memory_ratio: 1.462,
      fitted_law.exchange.gather.derate: 0.8738, fitted_law.exchange.high_throughput.derate: 0.9874,
      fitted_law.product.quantized_memory_ratio: 0.9863, fitted_law.experts.memory_ratio: 1.029,
      fitted_law.experts.fp4.memory_ratio: 0.9659, fitted_law.experts.weight_only_memory_ratio: 1.044,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.043, fitted_law.attention.memory_ratio: 0.953}
  - when: {architecture: hopper}
    ratios: {
      host.step_s: 1.045, fitted_law.host.gap_s_per_request: 1.08, fitted_law.host.gap_s_per_draft: 1.102,
      fitted_law.host.gap_s_among_ranks: 1.118, fitted_law.host.stream_s_per_chunk: 1.027,
      fitted_law.host.request_delay_s: 0.8711, fitted_law.host.handoff_delay_s: 0.9766,
      fitted_law.host.eager_s_per_kernel: 1.01, fitted_law.host.eager_s_per_latent_layer: 1.149,
      fitted_law.host.eager_s_per_state_layer: 1.07, interconnect.intra_node.link_latency_s: 0.9826,
      interconnect.intra_node.derate: 1.025, interconnect.inter_node.link_latency_s: 1.034,
      fitted_law.elementwise.memory_ratio: 1.02, fitted_law.experts.floor_ratio: 0.9816,
      fitted_law.experts.block_fp8.floor_ratio: 0.9872, fitted_law.experts.weight_only_floor_ratio: 0.9518,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9689, fitted_law.attention.floor_s: 0.9772,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9736, fitted_law.product.fp8_compute_ratio: 0.9809,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9844, fitted_law.experts.weight_only_memory_ratio: 1.013,
      fitted_law.attention.memory_ratio: 0.9866}
  - when: {engine: atom}
    ratios: {
      host.front_end_s_per_token: 1.158, fitted_law.host.gap_s_per_request: 0.7406,
      fitted_law.host.gap_s_per_draft: 1.128, fitted_law.host.gap_s_per_drafting_request: 1.822,
      fitted_law.host.gap_s_among_ranks: 0.7842, fitted_law.host.request_delay_s: 0.7303,
      fitted_law.host.eager_s_per_kernel: 0.8417, fitted_law.host.eager_s_per_latent_layer: 0.7165,
      fitted_law.host.eager_s_per_state_layer: 0.9769, device.kernel_launch_s: 1.13, device.memory.derate: 1.01,
      device.compute.derate: 1.02, interconnect.intra_node.link_latency_s: 1.104,
      interconnect.intra_node.derate: 0.8009, fitted_law.elementwise.memory_ratio: 1.032,
      fitted_law.experts.floor_ratio: 1.02, fitted_law.experts.routing_ratio: 0.956,
      fitted_law.experts.block_fp8.floor_ratio: 0.9553, fitted_law.experts.fp4.floor_ratio: 1.063,
      fitted_law.attention.floor_s: 1.425, fitted_law.latent_attention.floor_s: 1.025,
      fitted_law.sparse_attention.indexer_floor_s: 1.546, fitted_law.state.floor_ratio: 0.7643,
      fitted_law.state.prefill_ratio: 1.179, fitted_law.state.memory_ratio: 1.2,
      fitted_law.product.fp8_compute_ratio: 1.091, fitted_law.product.fp4_compute_ratio: 1.012,
      fitted_law.product.block_compute_ratio: 1.077, fitted_law.experts.routing_skew: 0.9792,
      fitted_law.experts.compute_ratio: 0.9726, fitted_law.experts.block_fp8.compute_ratio: 1.045,
      fitted_law.experts.fp4.compute_ratio: 0.9325, fitted_law.attention.compute_ratio: 1.016,
      fitted_law.latent_attention.memory_ratio: 1.025, fitted_law.sparse_attention.prefill_memory_ratio: 1.063,
      fitted_law.exchange.gather.derate: 0.9173, fitted_law.attention.memory_ratio: 0.9811}
  - when: {engine: atom}
    oldest: 2026-05
    newest: 2026-08
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_draft: 0.9819, fitted_law.host.gap_s_per_drafting_request: 0.9906,
      fitted_law.host.request_delay_s: 1.011, fitted_law.host.eager_s_per_kernel: 0.9231,
      fitted_law.host.eager_s_per_state_layer: 0.9991, device.memory.derate: 0.9967, device.compute.derate: 0.9927,
      interconnect.intra_node.link_latency_s: 1.004, interconnect.intra_node.derate: 0.9548,
      fitted_law.product.floor_s: 0.9975, fitted_law.elementwise.memory_ratio: 0.9883,
      fitted_law.experts.floor_ratio: 1.002, fitted_law.experts.routing_ratio: 0.9808,
      fitted_law.experts.block_fp8.floor_ratio: 1.003, fitted_law.experts.fp4.floor_ratio: 0.9991,
      fitted_law.attention.floor_s: 1.034, fitted_law.latent_attention.floor_s: 0.9962,
      fitted_law.sparse_attention.indexer_floor_s: 1.026, fitted_law.state.floor_ratio: 0.9805,
      fitted_law.product.fp8_compute_ratio: 0.9791, fitted_law.product.fp4_compute_ratio: 0.9948,
      fitted_law.product.block_compute_ratio: 0.9841, fitted_law.experts.routing_skew: 1.003,
      fitted_law.experts.compute_ratio: 0.9797, fitted_law.experts.block_fp8.compute_ratio: 0.9851,
      fitted_law.experts.fp4.compute_ratio: 0.995, fitted_law.latent_attention.memory_ratio: 1.002,
      fitted_law.experts.memory_ratio: 1.005, fitted_law.experts.block_fp8.memory_ratio: 0.992,
      fitted_law.experts.fp4.memory_ratio: 1.013, fitted_law.attention.memory_ratio: 0.9906}
  - when: {engine: atom}
    oldest: 2026-02
    newest: 2026-05
    ratios_per_month_of_age: {
      fitted_law.host.eager_s_per_kernel: 1.049, device.kernel_launch_s: 1.028,
      interconnect.intra_node.link_latency_s: 1.012, fitted_law.attention.floor_s: 0.989,
      fitted_law.latent_attention.floor_s: 1.031, fitted_law.experts.memory_ratio: 0.9985}
  - when: {engine: atom}
    oldest: 2026-01
    newest: 2026-02
    ratios_per_month_of_age: {
      fitted_law.latent_attention.floor_s: 1.008}
  - when: {engine: sglang}
    ratios: {
      host.front_end_s_per_request: 1.053, host.front_end_s_per_token: 1.474, host.step_s: 0.9877,
      host.step_s_per_request: 1.126, fitted_law.host.gap_s: 1.023, fitted_law.host.gap_s_per_request: 0.6582,
      fitted_law.host.gap_s_per_draft: 1.72, fitted_law.host.gap_s_per_drafting_request: 1.227,
      fitted_law.host.gap_s_among_ranks: 2.756, fitted_law.host.stream_s_per_chunk: 0.7956,
      fitted_law.host.request_delay_s: 0.9782, fitted_law.host.handoff_delay_s: 1.65,
      fitted_law.host.eager_s_per_kernel: 1.536, fitted_law.host.eager_s_per_expert_layer: 1.042,
      fitted_law.host.eager_s_per_latent_layer: 1.931, fitted_law.host.eager_s_per_state_layer: 1.943,
      device.kernel_launch_s: 0.8598, device.memory.derate: 1.037, device.compute.derate: 0.9735,
      interconnect.intra_node.link_latency_s: 0.8904, interconnect.intra_node.derate: 1.127,
      interconnect.inter_node.link_latency_s: 1.27, fitted_law.product.floor_s: 0.7508,
      fitted_law.elementwise.memory_ratio: 0.9064, fitted_law.elementwise.cast_memory_ratio: 1.022,
      fitted_law.experts.floor_ratio: 0.9563, fitted_law.experts.routing_ratio: 0.7042,
      fitted_law.experts.load_variance_ratio: 0.7153, fitted_law.experts.block_fp8.floor_ratio: 1.103,
      fitted_law.experts.fp4.floor_ratio: 0.7231, fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.062,
      fitted_law.experts.dispatched_fp4.floor_ratio: 0.7515, fitted_law.attention.floor_s: 1.627,
      fitted_law.latent_attention.floor_s: 1.082, fitted_law.sparse_attention.indexer_floor_s: 1.724,
      fitted_law.state.floor_ratio: 1.031, fitted_law.state.memory_ratio: 1.055,
      fitted_law.all_reduce.ring_latency_s: 1.669, fitted_law.exchange.low_latency.latency_s: 0.7632,
      fitted_law.exchange.high_throughput.latency_s: 1.074, fitted_law.product.fp8_compute_ratio: 0.7283,
      fitted_law.product.fp4_compute_ratio: 1.052, fitted_law.product.block_compute_ratio: 1.031,
      fitted_law.experts.compute_ratio: 1.235, fitted_law.experts.block_fp8.compute_ratio: 0.8364,
      fitted_law.experts.fp4.compute_ratio: 1.051, fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.228,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.066, fitted_law.attention.compute_ratio: 0.9874,
      fitted_law.latent_attention.compute_ratio: 1.206, fitted_law.latent_attention.prefill_ratio: 1.032,
      fitted_law.latent_attention.memory_ratio: 0.8679, fitted_law.sparse_attention.prefill_memory_ratio: 0.9459,
      fitted_law.exchange.gather.derate: 1.074, fitted_law.exchange.low_latency.derate: 1.33,
      fitted_law.exchange.high_throughput.derate: 1.123, fitted_law.product.quantized_memory_ratio: 0.9827,
      fitted_law.experts.memory_ratio: 1.075, fitted_law.experts.block_fp8.memory_ratio: 1.041,
      fitted_law.experts.fp4.memory_ratio: 1.065, fitted_law.experts.dispatched_block_fp8.memory_ratio: 1.033,
      fitted_law.attention.memory_ratio: 0.951}
  - when: {engine: sglang}
    oldest: 2026-03
    newest: 2026-06
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.016, fitted_law.host.gap_s_per_request: 0.9931,
      fitted_law.host.gap_s_per_draft: 0.9979, fitted_law.host.gap_s_per_drafting_request: 1.026,
      fitted_law.host.gap_s_among_ranks: 1.028, fitted_law.host.stream_s_per_chunk: 0.9906,
      fitted_law.host.request_delay_s: 0.9962, fitted_law.host.handoff_delay_s: 0.9432,
      fitted_law.host.eager_s_per_kernel: 1.025, fitted_law.host.eager_s_per_latent_layer: 0.9727,
      fitted_law.host.eager_s_per_state_layer: 1.031, device.kernel_launch_s: 1.059, device.memory.derate: 0.9969,
      device.compute.derate: 0.9958, interconnect.intra_node.link_latency_s: 0.998,
      interconnect.intra_node.derate: 0.9966, interconnect.inter_node.link_latency_s: 1.018,
      fitted_law.product.floor_s: 0.9893, fitted_law.elementwise.memory_ratio: 0.9759,
      fitted_law.experts.floor_ratio: 1.071, fitted_law.experts.routing_ratio: 0.9641,
      fitted_law.experts.load_variance_ratio: 0.979, fitted_law.experts.block_fp8.floor_ratio: 1.063,
      fitted_law.experts.fp4.floor_ratio: 0.9905, fitted_law.experts.dispatched_fp4.floor_ratio: 0.979,
      fitted_law.attention.floor_s: 1.051, fitted_law.latent_attention.floor_s: 0.9695,
      fitted_law.sparse_attention.indexer_floor_s: 1.041, fitted_law.state.floor_ratio: 1.012,
      fitted_law.exchange.low_latency.latency_s: 0.9801, fitted_law.product.fp8_compute_ratio: 0.971,
      fitted_law.product.fp4_compute_ratio: 0.993, fitted_law.product.block_compute_ratio: 1.006,
      fitted_law.experts.routing_skew: 0.9881, fitted_law.experts.compute_ratio: 1.008,
      fitted_law.experts.block_fp8.compute_ratio: 0.9907, fitted_law.experts.fp4.compute_ratio: 0.9926,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.016, fitted_law.attention.compute_ratio: 1.007,
      fitted_law.latent_attention.memory_ratio: 0.9912, fitted_law.experts.memory_ratio: 0.9912,
      fitted_law.experts.block_fp8.memory_ratio: 0.997, fitted_law.experts.fp4.memory_ratio: 0.9969,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 1.002, fitted_law.attention.memory_ratio: 0.9963}
  - when: {engine: sglang}
    oldest: 2025-12
    newest: 2026-03
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.002, fitted_law.host.gap_s_per_request: 1.011,
      fitted_law.host.gap_s_per_draft: 0.997, fitted_law.host.gap_s_among_ranks: 1.003,
      fitted_law.host.stream_s_per_chunk: 0.9951, fitted_law.host.request_delay_s: 0.9743,
      fitted_law.host.handoff_delay_s: 0.9455, fitted_law.host.eager_s_per_kernel: 0.8801,
      fitted_law.host.eager_s_per_latent_layer: 0.9912, fitted_law.host.eager_s_per_state_layer: 1.014,
      device.kernel_launch_s: 1.045, device.memory.derate: 1.001, interconnect.intra_node.link_latency_s: 1.018,
      interconnect.intra_node.derate: 1.004, interconnect.inter_node.link_latency_s: 1.012,
      fitted_law.product.floor_s: 1.005, fitted_law.elementwise.memory_ratio: 0.9901,
      fitted_law.experts.floor_ratio: 1.033, fitted_law.experts.routing_ratio: 1.009,
      fitted_law.experts.block_fp8.floor_ratio: 1.026, fitted_law.attention.floor_s: 1.09,
      fitted_law.latent_attention.floor_s: 1.086, fitted_law.state.floor_ratio: 1.06,
      fitted_law.exchange.low_latency.latency_s: 0.9867, fitted_law.product.fp8_compute_ratio: 0.9874,
      fitted_law.product.fp4_compute_ratio: 1.001, fitted_law.product.block_compute_ratio: 1.016,
      fitted_law.experts.routing_skew: 0.99, fitted_law.experts.compute_ratio: 1.03,
      fitted_law.experts.block_fp8.compute_ratio: 1.004, fitted_law.attention.compute_ratio: 1.004,
      fitted_law.latent_attention.memory_ratio: 0.9931, fitted_law.experts.memory_ratio: 0.9992,
      fitted_law.experts.block_fp8.memory_ratio: 1.003, fitted_law.experts.fp4.memory_ratio: 0.9972,
      fitted_law.attention.memory_ratio: 0.9972}
  - when: {engine: sglang}
    oldest: 2025-08
    newest: 2025-12
    ratios_per_month_of_age: {
      fitted_law.host.eager_s_per_kernel: 0.9179, fitted_law.host.eager_s_per_latent_layer: 0.9838,
      device.kernel_launch_s: 0.9379, device.memory.derate: 1.001, device.compute.derate: 1.001,
      interconnect.intra_node.link_latency_s: 1.003, interconnect.intra_node.derate: 0.9975,
      fitted_law.elementwise.memory_ratio: 1.004, fitted_law.experts.floor_ratio: 0.9279,
      fitted_law.experts.routing_ratio: 0.9751, fitted_law.experts.block_fp8.floor_ratio: 0.9339,
      fitted_law.attention.floor_s: 0.9896, fitted_law.latent_attention.floor_s: 1.175,
      fitted_law.product.fp8_compute_ratio: 1.01, fitted_law.product.block_compute_ratio: 1.005,
      fitted_law.experts.routing_skew: 1.018, fitted_law.experts.compute_ratio: 1.022,
      fitted_law.experts.block_fp8.compute_ratio: 1.007, fitted_law.experts.memory_ratio: 1.01,
      fitted_law.experts.block_fp8.memory_ratio: 1.01}
  - when: {engine: trtllm}
    ratios: {
      host.front_end_s_per_request: 1.212, host.front_end_s_per_token: 0.6525, host.step_s: 0.7936,
      host.step_s_per_request: 0.7016, fitted_law.host.gap_s: 0.8633, fitted_law.host.gap_s_per_request: 0.8675,
      fitted_law.host.gap_s_per_draft: 0.8684, fitted_law.host.gap_s_per_drafting_request: 0.688,
      fitted_law.host.gap_s_among_ranks: 0.8222, fitted_law.host.stream_s_per_chunk: 1.53,
      fitted_law.host.request_delay_s: 1.61, fitted_law.host.handoff_delay_s: 0.8613,
      fitted_law.host.eager_s_per_kernel: 0.9001, fitted_law.host.eager_s_per_expert_layer: 0.5494,
      fitted_law.host.eager_s_per_latent_layer: 1.502, device.kernel_launch_s: 0.9363, device.compute.derate: 0.9895,
      interconnect.intra_node.link_latency_s: 0.8157, interconnect.intra_node.derate: 0.974,
      interconnect.inter_node.link_latency_s: 1.345, fitted_law.product.floor_s: 0.9542,
      fitted_law.elementwise.memory_ratio: 0.9507, fitted_law.experts.floor_ratio: 0.8497,
      fitted_law.experts.routing_ratio: 1.018, fitted_law.experts.load_variance_ratio: 1.069,
      fitted_law.experts.block_fp8.floor_ratio: 1.056, fitted_law.experts.fp4.floor_ratio: 0.8603,
      fitted_law.experts.weight_only_floor_ratio: 0.9358, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9347,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.165, fitted_law.experts.dispatched_fp4.floor_ratio: 0.8908,
      fitted_law.attention.floor_s: 0.9165, fitted_law.latent_attention.floor_s: 0.9778,
      fitted_law.all_reduce.ring_latency_s: 1.151, fitted_law.all_reduce.quantized_bytes_ratio: 0.9506,
      fitted_law.exchange.gather.latency_s: 0.9494, fitted_law.exchange.one_sided.latency_s: 1.014,
      fitted_law.product.fp8_compute_ratio: 1.141, fitted_law.product.fp4_compute_ratio: 1.059,
      fitted_law.product.block_compute_ratio: 1.032, fitted_law.experts.routing_skew: 1.155,
      fitted_law.experts.compute_ratio: 0.9839, fitted_law.experts.block_fp8.compute_ratio: 0.9898,
      fitted_law.experts.fp4.compute_ratio: 1.06, fitted_law.experts.weight_only_compute_ratio: 0.9033,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9028,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.6879,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.095, fitted_law.attention.compute_ratio: 1.02,
      fitted_law.latent_attention.compute_ratio: 0.9187, fitted_law.latent_attention.prefill_ratio: 0.9462,
      fitted_law.latent_attention.memory_ratio: 0.7719, fitted_law.exchange.gather.derate: 1.022,
      fitted_law.exchange.one_sided.derate: 1.022, fitted_law.product.quantized_memory_ratio: 0.99,
      fitted_law.experts.memory_ratio: 0.9841, fitted_law.experts.block_fp8.memory_ratio: 0.9867,
      fitted_law.experts.fp4.memory_ratio: 0.9872, fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9043,
      fitted_law.experts.dispatched_fp4.memory_ratio: 0.9821, fitted_law.attention.memory_ratio: 0.9782}
  - when: {engine: trtllm}
    oldest: 2026-02
    newest: 2026-05
    ratios_per_month_of_age: {
      host.front_end_s_per_request: 1.007, host.front_end_s_per_token: 0.981, fitted_law.host.gap_s: 0.994,
      fitted_law.host.gap_s_per_request: 0.9957, fitted_law.host.gap_s_per_draft: 0.9892,
      fitted_law.host.gap_s_per_drafting_request: 0.9866, fitted_law.host.gap_s_among_ranks: 0.9806,
      fitted_law.host.stream_s_per_chunk: 1.016, fitted_law.host.request_delay_s: 1.016,
      fitted_law.host.handoff_delay_s: 0.9945, fitted_law.host.eager_s_per_kernel: 0.9208,
      fitted_law.host.eager_s_per_latent_layer: 0.9674, device.kernel_launch_s: 0.9848, device.compute.derate: 1.006,
      interconnect.intra_node.link_latency_s: 0.9855, interconnect.intra_node.derate: 0.9978,
      fitted_law.product.floor_s: 0.9943, fitted_law.elementwise.memory_ratio: 1.002,
      fitted_law.elementwise.cast_memory_ratio: 1.002, fitted_law.experts.floor_ratio: 0.9807,
      fitted_law.experts.load_variance_ratio: 0.9983, fitted_law.experts.fp4.floor_ratio: 0.9864,
      fitted_law.experts.weight_only_floor_ratio: 0.9952, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9951,
      fitted_law.experts.dispatched_fp4.floor_ratio: 0.9874, fitted_law.attention.floor_s: 0.9936,
      fitted_law.latent_attention.floor_s: 0.9969, fitted_law.all_reduce.quantized_bytes_ratio: 0.9963,
      fitted_law.exchange.one_sided.latency_s: 0.9943, fitted_law.product.fp8_compute_ratio: 1.02,
      fitted_law.product.fp4_compute_ratio: 1.011, fitted_law.product.block_compute_ratio: 1.006,
      fitted_law.experts.routing_skew: 1.006, fitted_law.experts.compute_ratio: 1.007,
      fitted_law.experts.block_fp8.compute_ratio: 1.002, fitted_law.experts.fp4.compute_ratio: 1.009,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.98,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.009, fitted_law.attention.compute_ratio: 1.013,
      fitted_law.latent_attention.compute_ratio: 0.9958, fitted_law.latent_attention.prefill_ratio: 1.007,
      fitted_law.latent_attention.memory_ratio: 0.9722, fitted_law.exchange.one_sided.derate: 1.006,
      fitted_law.experts.block_fp8.memory_ratio: 0.9979, fitted_law.experts.fp4.memory_ratio: 1.001,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9942, fitted_law.attention.memory_ratio: 0.9984}
  - when: {engine: trtllm}
    oldest: 2025-11
    newest: 2026-02
    ratios_per_month_of_age: {
      host.front_end_s_per_request: 1.001, host.front_end_s_per_token: 0.9726, fitted_law.host.gap_s_among_ranks: 0.959,
      fitted_law.host.request_delay_s: 0.964, fitted_law.host.handoff_delay_s: 1.004,
      fitted_law.host.eager_s_per_kernel: 0.8852, fitted_law.host.eager_s_per_latent_layer: 1.013,
      device.kernel_launch_s: 1.02, device.memory.derate: 0.9987, device.compute.derate: 1.003,
      interconnect.intra_node.link_latency_s: 0.9952, interconnect.intra_node.derate: 0.9847,
      fitted_law.product.floor_s: 1.003, fitted_law.elementwise.memory_ratio: 1.003,
      fitted_law.elementwise.cast_memory_ratio: 0.9895, fitted_law.experts.floor_ratio: 0.995,
      fitted_law.experts.routing_ratio: 1.007, fitted_law.experts.load_variance_ratio: 0.9949,
      fitted_law.experts.block_fp8.floor_ratio: 1.012, fitted_law.experts.fp4.floor_ratio: 0.9901,
      fitted_law.experts.weight_only_floor_ratio: 0.9929, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9928,
      fitted_law.experts.dispatched_fp4.floor_ratio: 0.9883, fitted_law.attention.floor_s: 0.9882,
      fitted_law.latent_attention.floor_s: 1.005, fitted_law.all_reduce.quantized_bytes_ratio: 1.004,
      fitted_law.exchange.one_sided.latency_s: 0.9843, fitted_law.product.fp8_compute_ratio: 0.9947,
      fitted_law.product.fp4_compute_ratio: 1.007, fitted_law.experts.routing_skew: 0.9987,
      fitted_law.experts.compute_ratio: 1.014, fitted_law.experts.block_fp8.compute_ratio: 0.999,
      fitted_law.experts.fp4.compute_ratio: 1.009, fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9866,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.009, fitted_law.attention.compute_ratio: 1.007,
      fitted_law.latent_attention.compute_ratio: 0.9947, fitted_law.latent_attention.prefill_ratio: 1.005,
      fitted_law.latent_attention.memory_ratio: 0.982, fitted_law.exchange.one_sided.derate: 1.01,
      fitted_law.product.quantized_memory_ratio: 0.9953, fitted_law.experts.block_fp8.memory_ratio: 0.9944,
      fitted_law.experts.fp4.memory_ratio: 1.002, fitted_law.experts.weight_only_memory_ratio: 1.003,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.003,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9961,
      fitted_law.experts.dispatched_fp4.memory_ratio: 1.001}
  - when: {engine: trtllm}
    oldest: 2025-07
    newest: 2025-11
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_request: 1.028, fitted_law.host.request_delay_s: 0.9779,
      fitted_law.host.eager_s_per_kernel: 1.133, fitted_law.host.eager_s_per_latent_layer: 1.09,
      device.kernel_launch_s: 1.114, device.memory.derate: 0.9965, device.compute.derate: 0.9935,
      interconnect.intra_node.link_latency_s: 1.009, interconnect.intra_node.derate: 0.9779,
      fitted_law.product.floor_s: 1.029, fitted_law.elementwise.memory_ratio: 0.9927,
      fitted_law.elementwise.cast_memory_ratio: 0.9804, fitted_law.experts.floor_ratio: 1.034,
      fitted_law.experts.block_fp8.floor_ratio: 1.029, fitted_law.attention.floor_s: 0.9865,
      fitted_law.all_reduce.quantized_bytes_ratio: 1.006, fitted_law.product.fp8_compute_ratio: 0.9785,
      fitted_law.product.block_compute_ratio: 0.9959, fitted_law.experts.routing_skew: 1.011,
      fitted_law.experts.block_fp8.compute_ratio: 0.9984, fitted_law.product.quantized_memory_ratio: 0.9967,
      fitted_law.experts.memory_ratio: 0.9952, fitted_law.experts.block_fp8.memory_ratio: 0.995,
      fitted_law.experts.fp4.memory_ratio: 0.9972}
  - when: {engine: vllm}
    ratios: {
      host.front_end_s_per_request: 1.082, host.front_end_s_per_token: 1.373, host.step_s: 0.9623,
      host.step_s_per_request: 0.9703, fitted_law.host.gap_s: 0.7145, fitted_law.host.gap_s_per_request: 2.797,
      fitted_law.host.gap_s_per_draft: 0.682, fitted_law.host.stream_s_per_chunk: 0.918,
      fitted_law.host.request_delay_s: 0.9823, fitted_law.host.eager_s_per_kernel: 1.014,
      fitted_law.host.eager_s_per_expert_layer: 0.7127, fitted_law.host.eager_s_per_latent_layer: 0.5815,
      fitted_law.host.eager_s_per_state_layer: 0.5523, device.kernel_launch_s: 0.9788,
      interconnect.intra_node.link_latency_s: 1.013, fitted_law.product.floor_s: 0.9712,
      fitted_law.experts.floor_ratio: 1.048, fitted_law.experts.routing_ratio: 1.014,
      fitted_law.experts.fp4.floor_ratio: 1.029, fitted_law.experts.weight_only_floor_ratio: 0.9411,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9745, fitted_law.attention.floor_s: 1.029,
      fitted_law.latent_attention.floor_s: 0.9712, fitted_law.all_reduce.quantized_bytes_ratio: 0.9882,
      fitted_law.product.fp8_compute_ratio: 0.9817, fitted_law.product.block_compute_ratio: 0.9841,
      fitted_law.experts.routing_skew: 1.024, fitted_law.experts.compute_ratio: 0.9769,
      fitted_law.experts.block_fp8.compute_ratio: 0.9885, fitted_law.experts.weight_only_fp4.compute_ratio: 0.977,
      fitted_law.attention.compute_ratio: 0.9861, fitted_law.sparse_attention.prefill_memory_ratio: 1.012,
      fitted_law.attention.memory_ratio: 0.9708}
  - when: {engine: vllm}
    oldest: 2026-05
    newest: 2026-08
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.013, host.step_s: 0.9985, fitted_law.host.gap_s_per_request: 1.007,
      fitted_law.host.request_delay_s: 1.039, fitted_law.host.eager_s_per_kernel: 1.013, device.kernel_launch_s: 0.9821,
      device.memory.derate: 1.002, device.compute.derate: 0.9938, interconnect.intra_node.link_latency_s: 1.018,
      interconnect.intra_node.derate: 0.9813, fitted_law.product.floor_s: 0.9664,
      fitted_law.elementwise.memory_ratio: 0.9911, fitted_law.experts.floor_ratio: 1.057,
      fitted_law.experts.routing_ratio: 1.009, fitted_law.experts.block_fp8.floor_ratio: 1.007,
      fitted_law.experts.fp4.floor_ratio: 1.034, fitted_law.experts.weight_only_floor_ratio: 0.9313,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9702, fitted_law.attention.floor_s: 1.042,
      fitted_law.latent_attention.floor_s: 0.9586, fitted_law.all_reduce.ring_latency_s: 1.018,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9861, fitted_law.product.fp8_compute_ratio: 0.9705,
      fitted_law.product.block_compute_ratio: 0.9822, fitted_law.experts.routing_skew: 1.035,
      fitted_law.experts.compute_ratio: 0.9653, fitted_law.experts.block_fp8.compute_ratio: 0.987,
      fitted_law.experts.weight_only_compute_ratio: 1.002, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9731,
      fitted_law.attention.compute_ratio: 0.9842, fitted_law.latent_attention.memory_ratio: 1.018,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.002, fitted_law.product.quantized_memory_ratio: 1.002,
      fitted_law.experts.memory_ratio: 0.9984, fitted_law.experts.block_fp8.memory_ratio: 1.006,
      fitted_law.experts.fp4.memory_ratio: 1.005, fitted_law.experts.weight_only_memory_ratio: 1.007,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.011, fitted_law.attention.memory_ratio: 0.967}
  - when: {engine: vllm}
    oldest: 2026-02
    newest: 2026-05
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.004, host.step_s: 0.9984, fitted_law.host.gap_s_per_request: 1.012,
      fitted_law.host.request_delay_s: 1.018, fitted_law.host.eager_s_per_kernel: 0.993, device.kernel_launch_s: 1.072,
      device.memory.derate: 0.9954, device.compute.derate: 0.9946, interconnect.intra_node.link_latency_s: 1.013,
      fitted_law.product.floor_s: 0.9842, fitted_law.elementwise.memory_ratio: 0.9902,
      fitted_law.experts.floor_ratio: 1.109, fitted_law.experts.routing_ratio: 1.011,
      fitted_law.experts.block_fp8.floor_ratio: 1.049, fitted_law.experts.fp4.floor_ratio: 1.009,
      fitted_law.experts.weight_only_floor_ratio: 0.949, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9885,
      fitted_law.attention.floor_s: 1.024, fitted_law.all_reduce.ring_latency_s: 1.023,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9861, fitted_law.product.fp8_compute_ratio: 0.9664,
      fitted_law.product.block_compute_ratio: 0.9765, fitted_law.experts.routing_skew: 1.007,
      fitted_law.experts.compute_ratio: 0.9644, fitted_law.experts.block_fp8.compute_ratio: 0.9811,
      fitted_law.experts.weight_only_compute_ratio: 1.006, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9765,
      fitted_law.attention.compute_ratio: 0.9811, fitted_law.sparse_attention.prefill_memory_ratio: 1.005,
      fitted_law.product.quantized_memory_ratio: 1.001, fitted_law.experts.memory_ratio: 0.9785,
      fitted_law.experts.block_fp8.memory_ratio: 0.998, fitted_law.experts.weight_only_memory_ratio: 1.004,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.008, fitted_law.attention.memory_ratio: 0.9634}
  - when: {engine: vllm}
    oldest: 2025-08
    newest: 2026-02
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.002, host.step_s: 1.035, fitted_law.host.gap_s: 0.9899,
      fitted_law.host.gap_s_per_request: 1.022, fitted_law.host.stream_s_per_chunk: 0.9866,
      fitted_law.host.request_delay_s: 1.007, fitted_law.host.eager_s_per_kernel: 0.9249, device.kernel_launch_s: 1.014,
      device.memory.derate: 0.9969, device.compute.derate: 1.003, interconnect.intra_node.link_latency_s: 0.9611,
      interconnect.intra_node.derate: 1.005, fitted_law.product.floor_s: 0.9874,
      fitted_law.elementwise.memory_ratio: 0.9744, fitted_law.elementwise.cast_memory_ratio: 1.017,
      fitted_law.experts.floor_ratio: 1.062, fitted_law.experts.routing_ratio: 1.024,
      fitted_law.experts.weight_only_floor_ratio: 0.9785, fitted_law.experts.weight_only_fp4.floor_ratio: 1.014,
      fitted_law.attention.floor_s: 0.9746, fitted_law.all_reduce.ring_latency_s: 1.005,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9742, fitted_law.product.fp8_compute_ratio: 1.018,
      fitted_law.product.block_compute_ratio: 0.994, fitted_law.experts.routing_skew: 1.027,
      fitted_law.experts.compute_ratio: 0.9823, fitted_law.experts.weight_only_compute_ratio: 0.9902,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.97, fitted_law.attention.compute_ratio: 0.9887,
      fitted_law.product.quantized_memory_ratio: 1.003, fitted_law.experts.memory_ratio: 0.9812,
      fitted_law.experts.weight_only_memory_ratio: 0.9913, fitted_law.experts.weight_only_fp4.memory_ratio: 0.9955,
      fitted_law.attention.memory_ratio: 0.9924}
  - when: {machine: a100-sxm-80gb}
    ratios: {
      fitted_law.experts.routing_skew: 1.018, fitted_law.experts.compute_ratio: 0.9876,
      fitted_law.experts.weight_only_compute_ratio: 0.9877, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9876}
  - when: {machine: b200}
    ratios: {
      host.front_end_s_per_token: 1.03, fitted_law.host.gap_s_per_request: 0.983,
      fitted_law.host.gap_s_per_draft: 0.9542, fitted_law.host.gap_s_among_ranks: 1.138,
      fitted_law.host.stream_s_per_chunk: 0.9044, fitted_law.host.request_delay_s: 0.9715,
      fitted_law.host.handoff_delay_s: 1.223, fitted_law.host.eager_s_per_kernel: 1.358,
      fitted_law.host.eager_s_per_latent_layer: 1.657, fitted_law.host.eager_s_per_state_layer: 0.9744,
      device.memory.derate: 0.9889, device.compute.derate: 0.9862, interconnect.intra_node.link_latency_s: 0.9858,
      interconnect.intra_node.derate: 0.9806, fitted_law.product.floor_s: 0.9876, fitted_law.experts.floor_ratio: 1.018,
      fitted_law.experts.routing_ratio: 0.9416, fitted_law.experts.fp4.floor_ratio: 1.018,
      fitted_law.attention.floor_s: 1.022, fitted_law.product.fp8_compute_ratio: 0.9601,
      fitted_law.product.block_compute_ratio: 0.9768, fitted_law.experts.compute_ratio: 0.9761,
      fitted_law.latent_attention.memory_ratio: 0.9739, fitted_law.experts.memory_ratio: 0.9832,
      fitted_law.experts.fp4.memory_ratio: 0.9827}
  - when: {machine: b300}
    ratios: {
      host.front_end_s_per_token: 0.9547, fitted_law.host.gap_s_per_draft: 1.013,
      fitted_law.host.handoff_delay_s: 0.8495, fitted_law.host.eager_s_per_kernel: 0.7606,
      fitted_law.host.eager_s_per_latent_layer: 0.7831, device.kernel_launch_s: 1.033,
      interconnect.intra_node.link_latency_s: 1.011, fitted_law.experts.floor_ratio: 1.04,
      fitted_law.experts.routing_ratio: 0.9496, fitted_law.product.fp8_compute_ratio: 0.9879,
      fitted_law.experts.routing_skew: 1.022, fitted_law.experts.block_fp8.memory_ratio: 0.9877,
      fitted_law.experts.fp4.memory_ratio: 1.014}
  - when: {machine: gb200}
    ratios: {
      host.front_end_s_per_token: 1.026, fitted_law.host.gap_s_per_draft: 0.994,
      fitted_law.host.gap_s_among_ranks: 0.8456, fitted_law.host.stream_s_per_chunk: 1.121,
      fitted_law.host.handoff_delay_s: 0.9858, fitted_law.host.eager_s_per_latent_layer: 0.8065,
      device.kernel_launch_s: 1.042, fitted_law.product.floor_s: 1.011, fitted_law.experts.routing_ratio: 1.045,
      fitted_law.exchange.one_sided.latency_s: 0.9895, fitted_law.product.fp8_compute_ratio: 1.023}
  - when: {machine: gb300}
    ratios: {
      host.front_end_s_per_token: 0.9809, fitted_law.host.gap_s_per_draft: 0.9567,
      fitted_law.host.gap_s_among_ranks: 0.8543, fitted_law.host.handoff_delay_s: 1.029,
      fitted_law.host.eager_s_per_kernel: 0.9183, fitted_law.host.eager_s_per_latent_layer: 0.9017,
      device.kernel_launch_s: 0.9215, fitted_law.experts.floor_ratio: 0.9642, fitted_law.experts.routing_ratio: 1.051,
      fitted_law.product.fp8_compute_ratio: 1.031, fitted_law.product.block_compute_ratio: 1.019,
      fitted_law.experts.routing_skew: 0.9848, fitted_law.experts.memory_ratio: 1.014}
  - when: {machine: h100-sxm}
    ratios: {
      host.step_s: 1.018, fitted_law.host.gap_s_per_request: 1.118, fitted_law.host.gap_s_per_draft: 1.036,
      fitted_law.host.gap_s_among_ranks: 1.278, fitted_law.host.request_delay_s: 0.8876,
      fitted_law.host.handoff_delay_s: 0.9637, fitted_law.host.eager_s_per_kernel: 0.8394,
      fitted_law.host.eager_s_per_latent_layer: 0.8861, device.compute.derate: 0.9872,
      interconnect.inter_node.link_latency_s: 1.019, fitted_law.experts.weight_only_floor_ratio: 0.9736,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9824, fitted_law.attention.floor_s: 0.9865,
      fitted_law.product.fp8_compute_ratio: 0.9749, fitted_law.experts.routing_skew: 1.012,
      fitted_law.experts.compute_ratio: 0.9777, fitted_law.attention.compute_ratio: 0.9897,
      fitted_law.attention.memory_ratio: 0.9868}
  - when: {machine: h200-sxm}
    ratios: {
      fitted_law.host.gap_s_per_request: 0.9663, fitted_law.host.gap_s_per_draft: 1.063,
      fitted_law.host.gap_s_among_ranks: 0.8748, fitted_law.host.stream_s_per_chunk: 0.9731,
      fitted_law.host.request_delay_s: 0.9814, fitted_law.host.handoff_delay_s: 1.013,
      fitted_law.host.eager_s_per_kernel: 1.204, fitted_law.host.eager_s_per_latent_layer: 1.296,
      fitted_law.host.eager_s_per_state_layer: 1.07, fitted_law.experts.floor_ratio: 0.9871,
      fitted_law.product.fp8_compute_ratio: 1.015, fitted_law.experts.compute_ratio: 1.023,
      fitted_law.experts.block_fp8.memory_ratio: 0.9885}
  - when: {machine: mi300x}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.031, fitted_law.host.eager_s_per_kernel: 1.145,
      fitted_law.experts.block_fp8.floor_ratio: 1.01}
  - when: {machine: mi355x}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.011, fitted_law.host.gap_s_among_ranks: 1.135,
      fitted_law.host.request_delay_s: 1.041, fitted_law.host.handoff_delay_s: 0.9928,
      fitted_law.host.eager_s_per_kernel: 0.9281, fitted_law.host.eager_s_per_state_layer: 0.9621,
      fitted_law.attention.floor_s: 1.013, fitted_law.latent_attention.floor_s: 1.017}
  - when: {machine: rtx-pro-6000}
    ratios: {
      fitted_law.host.request_delay_s: 1.02, device.kernel_launch_s: 1.011}
  - when: {vendor: amd}
    ratios: {
      host.front_end_s_per_token: 1.066, fitted_law.host.gap_s_per_request: 1.076,
      fitted_law.host.gap_s_per_draft: 0.9922, fitted_law.host.gap_s_per_drafting_request: 0.9843,
      fitted_law.host.gap_s_among_ranks: 1.253, fitted_law.host.request_delay_s: 1.304,
      fitted_law.host.handoff_delay_s: 0.9873, fitted_law.host.eager_s_per_kernel: 1.115,
      fitted_law.host.eager_s_per_latent_layer: 0.8845, fitted_law.host.eager_s_per_state_layer: 0.9337,
      device.kernel_launch_s: 0.8041, device.memory.derate: 1.012, device.compute.derate: 1.033,
      interconnect.intra_node.derate: 1.548, fitted_law.product.floor_s: 0.7576,
      fitted_law.elementwise.memory_ratio: 0.4074, fitted_law.elementwise.cast_memory_ratio: 1.182,
      fitted_law.experts.floor_ratio: 1.126, fitted_law.experts.routing_ratio: 0.9591,
      fitted_law.experts.load_variance_ratio: 1.138, fitted_law.experts.block_fp8.floor_ratio: 1.472,
      fitted_law.experts.weight_only_floor_ratio: 0.9072, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9042,
      fitted_law.attention.floor_s: 2.162, fitted_law.latent_attention.floor_s: 2.004,
      fitted_law.sparse_attention.indexer_floor_s: 1.571, fitted_law.state.floor_ratio: 1.068,
      fitted_law.state.prefill_ratio: 0.5384, fitted_law.state.memory_ratio: 1.571,
      fitted_law.all_reduce.ring_latency_s: 0.7037, fitted_law.all_reduce.quantized_bytes_ratio: 0.7674,
      fitted_law.exchange.high_throughput.latency_s: 1.189, fitted_law.product.fp8_compute_ratio: 0.8667,
      fitted_law.product.fp4_compute_ratio: 1.1, fitted_law.product.block_compute_ratio: 0.9102,
      fitted_law.experts.routing_skew: 1.058, fitted_law.experts.compute_ratio: 0.7631,
      fitted_law.experts.block_fp8.compute_ratio: 0.8859, fitted_law.experts.fp4.compute_ratio: 0.8894,
      fitted_law.experts.weight_only_compute_ratio: 0.9738, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9715,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.011,
      fitted_law.experts.dispatched_fp4.compute_ratio: 0.7596, fitted_law.attention.compute_ratio: 1.147,
      fitted_law.latent_attention.prefill_ratio: 1.06, fitted_law.latent_attention.memory_ratio: 0.8498,
      fitted_law.sparse_attention.memory_ratio: 1.013, fitted_law.sparse_attention.prefill_memory_ratio: 1.728,
      fitted_law.exchange.gather.derate: 0.8235, fitted_law.exchange.high_throughput.derate: 0.9819,
      fitted_law.product.quantized_memory_ratio: 0.9071, fitted_law.experts.block_fp8.memory_ratio: 1.059,
      fitted_law.experts.fp4.memory_ratio: 0.9512, fitted_law.experts.weight_only_memory_ratio: 0.963,
      fitted_law.experts.weight_only_fp4.memory_ratio: 0.9626, fitted_law.attention.memory_ratio: 0.9346}
  - when: {vendor: nvidia}
    ratios: {
      host.front_end_s_per_request: 1.03, host.front_end_s_per_token: 0.9836, host.step_s: 1.02,
      host.step_s_per_request: 0.9831, fitted_law.host.gap_s: 0.9685, fitted_law.host.gap_s_per_request: 0.9466,
      fitted_law.host.gap_s_per_draft: 1.023, fitted_law.host.gap_s_per_drafting_request: 1.033,
      fitted_law.host.gap_s_among_ranks: 0.8507, fitted_law.host.stream_s_per_chunk: 1.048,
      fitted_law.host.request_delay_s: 0.7776, fitted_law.host.handoff_delay_s: 1.053,
      fitted_law.host.eager_s_per_kernel: 0.9136, fitted_law.host.eager_s_per_latent_layer: 1.155,
      fitted_law.host.eager_s_per_state_layer: 1.077}
  - when: {engine: atom, architecture: cdna4}
    ratios: {
      host.front_end_s_per_token: 1.037, fitted_law.host.gap_s_per_draft: 1.03,
      fitted_law.host.gap_s_per_drafting_request: 1.162, fitted_law.host.gap_s_among_ranks: 0.941,
      fitted_law.host.request_delay_s: 0.9244, fitted_law.host.eager_s_per_kernel: 0.9578,
      fitted_law.host.eager_s_per_latent_layer: 0.92, device.kernel_launch_s: 1.13, device.memory.derate: 1.01,
      device.compute.derate: 1.02, interconnect.intra_node.link_latency_s: 1.104,
      interconnect.intra_node.derate: 0.8009, fitted_law.elementwise.memory_ratio: 1.032,
      fitted_law.experts.floor_ratio: 1.02, fitted_law.experts.routing_ratio: 0.956,
      fitted_law.experts.block_fp8.floor_ratio: 0.9553, fitted_law.experts.fp4.floor_ratio: 1.063,
      fitted_law.attention.floor_s: 1.425, fitted_law.latent_attention.floor_s: 1.025,
      fitted_law.sparse_attention.indexer_floor_s: 1.546, fitted_law.state.floor_ratio: 0.7643,
      fitted_law.state.prefill_ratio: 1.179, fitted_law.state.memory_ratio: 1.2,
      fitted_law.product.fp8_compute_ratio: 1.091, fitted_law.product.fp4_compute_ratio: 1.012,
      fitted_law.product.block_compute_ratio: 1.077, fitted_law.experts.routing_skew: 0.9792,
      fitted_law.experts.compute_ratio: 0.9726, fitted_law.experts.block_fp8.compute_ratio: 1.045,
      fitted_law.experts.fp4.compute_ratio: 0.9325, fitted_law.attention.compute_ratio: 1.016,
      fitted_law.latent_attention.memory_ratio: 1.025, fitted_law.sparse_attention.prefill_memory_ratio: 1.063,
      fitted_law.exchange.gather.derate: 0.9173, fitted_law.attention.memory_ratio: 0.9811}
  - when: {engine: atom, architecture: cdna4}
    oldest: 2026-01
    newest: 2026-08
    ratios_per_month_of_age: {
      fitted_law.host.request_delay_s: 1.004, fitted_law.host.eager_s_per_kernel: 0.9979, device.kernel_launch_s: 1.006,
      interconnect.intra_node.link_latency_s: 1.003, interconnect.intra_node.derate: 0.9907,
      fitted_law.elementwise.memory_ratio: 0.9968, fitted_law.experts.floor_ratio: 1.002,
      fitted_law.attention.floor_s: 1.004, fitted_law.latent_attention.floor_s: 1.006,
      fitted_law.sparse_attention.indexer_floor_s: 1.005, fitted_law.state.floor_ratio: 0.9969,
      fitted_law.experts.block_fp8.memory_ratio: 0.9975, fitted_law.experts.fp4.memory_ratio: 1.003}
  - when: {engine: sglang, architecture: blackwell}
    ratios: {
      host.front_end_s_per_token: 1.105, fitted_law.host.gap_s: 1.04, fitted_law.host.gap_s_per_draft: 0.807,
      fitted_law.host.gap_s_per_drafting_request: 1.069, fitted_law.host.gap_s_among_ranks: 0.6116,
      fitted_law.host.request_delay_s: 0.9206, fitted_law.host.handoff_delay_s: 1.032,
      fitted_law.host.eager_s_per_kernel: 1.062, fitted_law.host.eager_s_per_latent_layer: 0.8791,
      fitted_law.host.eager_s_per_state_layer: 0.9016, device.memory.derate: 0.982, device.compute.derate: 1.078,
      interconnect.intra_node.link_latency_s: 1.037, interconnect.intra_node.derate: 0.9018,
      fitted_law.product.floor_s: 0.8558, fitted_law.elementwise.memory_ratio: 1.201,
      fitted_law.experts.floor_ratio: 0.9179, fitted_law.experts.routing_ratio: 0.5317,
      fitted_law.experts.load_variance_ratio: 0.6737, fitted_law.experts.block_fp8.floor_ratio: 0.8488,
      fitted_law.experts.fp4.floor_ratio: 0.7574, fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.061,
      fitted_law.experts.dispatched_fp4.floor_ratio: 0.7316, fitted_law.attention.floor_s: 1.553,
      fitted_law.latent_attention.floor_s: 0.9695, fitted_law.state.floor_ratio: 0.8382,
      fitted_law.state.memory_ratio: 1.159, fitted_law.all_reduce.ring_latency_s: 1.606,
      fitted_law.exchange.low_latency.latency_s: 0.7602, fitted_law.product.fp8_compute_ratio: 1.138,
      fitted_law.product.fp4_compute_ratio: 1.154, fitted_law.experts.routing_skew: 0.775,
      fitted_law.experts.compute_ratio: 0.9808, fitted_law.experts.block_fp8.compute_ratio: 0.8227,
      fitted_law.experts.fp4.compute_ratio: 1.155, fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.228,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.205, fitted_law.attention.compute_ratio: 0.9768,
      fitted_law.latent_attention.compute_ratio: 1.156, fitted_law.latent_attention.prefill_ratio: 0.9867,
      fitted_law.latent_attention.memory_ratio: 0.8145, fitted_law.exchange.gather.derate: 1.069,
      fitted_law.exchange.low_latency.derate: 1.333, fitted_law.exchange.high_throughput.derate: 1.135,
      fitted_law.experts.memory_ratio: 1.013, fitted_law.experts.block_fp8.memory_ratio: 1.019,
      fitted_law.experts.fp4.memory_ratio: 1.031, fitted_law.experts.dispatched_block_fp8.memory_ratio: 1.033}
  - when: {engine: sglang, architecture: blackwell}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_among_ranks: 0.9915, fitted_law.host.handoff_delay_s: 0.9836,
      fitted_law.host.eager_s_per_kernel: 1.002, fitted_law.host.eager_s_per_state_layer: 0.9987,
      device.kernel_launch_s: 1.002, device.memory.derate: 0.9991, device.compute.derate: 1.002,
      interconnect.intra_node.link_latency_s: 1.004, fitted_law.experts.floor_ratio: 0.997,
      fitted_law.experts.routing_ratio: 0.9828, fitted_law.experts.block_fp8.floor_ratio: 0.9912,
      fitted_law.attention.floor_s: 1.022, fitted_law.latent_attention.floor_s: 0.9975,
      fitted_law.state.floor_ratio: 1.008, fitted_law.exchange.low_latency.latency_s: 0.9947,
      fitted_law.product.fp8_compute_ratio: 1.004, fitted_law.experts.routing_skew: 0.9928,
      fitted_law.experts.block_fp8.compute_ratio: 0.9966, fitted_law.latent_attention.memory_ratio: 0.9961,
      fitted_law.experts.block_fp8.memory_ratio: 1.002, fitted_law.experts.fp4.memory_ratio: 0.9986}
  - when: {engine: sglang, architecture: blackwell-rtx}
    ratios: {
      device.kernel_launch_s: 0.9819, device.compute.derate: 1.012, fitted_law.product.fp8_compute_ratio: 1.048,
      fitted_law.product.block_compute_ratio: 1.049, fitted_law.experts.routing_skew: 0.9391,
      fitted_law.experts.compute_ratio: 1.035, fitted_law.experts.block_fp8.compute_ratio: 1.034}
  - when: {engine: sglang, architecture: cdna3}
    ratios: {
      fitted_law.host.eager_s_per_kernel: 1.263, device.kernel_launch_s: 1.122, device.compute.derate: 0.9875,
      interconnect.intra_node.link_latency_s: 0.9427, fitted_law.elementwise.memory_ratio: 0.9531,
      fitted_law.experts.floor_ratio: 1.245, fitted_law.experts.block_fp8.floor_ratio: 1.343,
      fitted_law.latent_attention.floor_s: 0.8472, fitted_law.product.fp8_compute_ratio: 0.9573,
      fitted_law.product.block_compute_ratio: 0.9567, fitted_law.experts.routing_skew: 1.023,
      fitted_law.experts.compute_ratio: 0.9562, fitted_law.experts.block_fp8.compute_ratio: 0.9597,
      fitted_law.latent_attention.memory_ratio: 0.9787, fitted_law.experts.memory_ratio: 1.026,
      fitted_law.experts.block_fp8.memory_ratio: 1.026}
  - when: {engine: sglang, architecture: cdna3}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.eager_s_per_kernel: 1.003, device.kernel_launch_s: 1.008, fitted_law.experts.floor_ratio: 1.01,
      fitted_law.experts.block_fp8.floor_ratio: 1.011, fitted_law.latent_attention.floor_s: 0.9972,
      fitted_law.product.fp8_compute_ratio: 1.001, fitted_law.product.block_compute_ratio: 1.001}
  - when: {engine: sglang, architecture: cdna4}
    ratios: {
      fitted_law.host.gap_s_per_draft: 1.049, fitted_law.host.gap_s_per_drafting_request: 0.8914,
      fitted_law.host.gap_s_among_ranks: 1.765, fitted_law.host.request_delay_s: 1.102,
      fitted_law.host.handoff_delay_s: 0.9717, fitted_law.host.eager_s_per_kernel: 0.9523,
      fitted_law.host.eager_s_per_latent_layer: 0.9456, device.kernel_launch_s: 0.7519, device.compute.derate: 0.967,
      interconnect.intra_node.link_latency_s: 0.8855, interconnect.intra_node.derate: 1.08,
      fitted_law.product.floor_s: 0.9308, fitted_law.experts.floor_ratio: 0.8833,
      fitted_law.experts.routing_ratio: 0.9561, fitted_law.experts.load_variance_ratio: 1.059,
      fitted_law.experts.block_fp8.floor_ratio: 0.9255, fitted_law.latent_attention.floor_s: 1.41,
      fitted_law.all_reduce.ring_latency_s: 0.95, fitted_law.exchange.high_throughput.latency_s: 1.08,
      fitted_law.product.fp8_compute_ratio: 0.8544, fitted_law.product.fp4_compute_ratio: 0.9119,
      fitted_law.product.block_compute_ratio: 0.9308, fitted_law.experts.routing_skew: 1.199,
      fitted_law.experts.compute_ratio: 0.8596, fitted_law.experts.block_fp8.compute_ratio: 0.9445,
      fitted_law.experts.fp4.compute_ratio: 0.91, fitted_law.experts.dispatched_fp4.compute_ratio: 0.885,
      fitted_law.latent_attention.memory_ratio: 0.9269}
  - when: {engine: sglang, architecture: cdna4}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_draft: 0.9951, fitted_law.host.gap_s_among_ranks: 1.012,
      fitted_law.host.handoff_delay_s: 0.9962, fitted_law.host.eager_s_per_kernel: 0.9962,
      device.kernel_launch_s: 0.9978, fitted_law.latent_attention.floor_s: 1.041,
      fitted_law.product.fp8_compute_ratio: 0.9981, fitted_law.product.fp4_compute_ratio: 0.9954,
      fitted_law.product.block_compute_ratio: 1.003, fitted_law.experts.routing_skew: 1.004,
      fitted_law.experts.compute_ratio: 0.9978, fitted_law.experts.block_fp8.compute_ratio: 1.002,
      fitted_law.experts.fp4.compute_ratio: 0.9955, fitted_law.experts.dispatched_fp4.compute_ratio: 0.9971}
  - when: {engine: sglang, architecture: hopper}
    ratios: {
      host.front_end_s_per_token: 0.9686, fitted_law.host.gap_s_per_request: 1.274,
      fitted_law.host.gap_s_per_draft: 1.353, fitted_law.host.gap_s_among_ranks: 1.193,
      fitted_law.host.stream_s_per_chunk: 0.9869, fitted_law.host.request_delay_s: 0.9256,
      fitted_law.host.handoff_delay_s: 1.13, fitted_law.host.eager_s_per_kernel: 0.8725,
      fitted_law.host.eager_s_per_latent_layer: 1.448, fitted_law.host.eager_s_per_state_layer: 1.31,
      device.kernel_launch_s: 1.045, device.memory.derate: 1.046, device.compute.derate: 0.934,
      interconnect.intra_node.link_latency_s: 1.028, interconnect.intra_node.derate: 1.151,
      interconnect.inter_node.link_latency_s: 1.27, fitted_law.elementwise.memory_ratio: 0.7843,
      fitted_law.elementwise.cast_memory_ratio: 1.033, fitted_law.experts.floor_ratio: 0.9539,
      fitted_law.experts.routing_ratio: 1.342, fitted_law.experts.block_fp8.floor_ratio: 1.051,
      fitted_law.attention.floor_s: 1.058, fitted_law.latent_attention.floor_s: 0.9344,
      fitted_law.sparse_attention.indexer_floor_s: 1.724, fitted_law.state.floor_ratio: 1.236,
      fitted_law.all_reduce.ring_latency_s: 1.047, fitted_law.product.fp8_compute_ratio: 0.7464,
      fitted_law.product.block_compute_ratio: 1.109, fitted_law.experts.routing_skew: 1.13,
      fitted_law.experts.compute_ratio: 1.48, fitted_law.experts.block_fp8.compute_ratio: 1.085,
      fitted_law.attention.compute_ratio: 0.985, fitted_law.latent_attention.prefill_ratio: 1.021,
      fitted_law.latent_attention.memory_ratio: 1.175, fitted_law.sparse_attention.prefill_memory_ratio: 0.9459,
      fitted_law.product.quantized_memory_ratio: 0.9689, fitted_law.attention.memory_ratio: 0.9632}
  - when: {engine: sglang, architecture: hopper}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_draft: 1.004, fitted_law.host.handoff_delay_s: 1.004,
      fitted_law.host.eager_s_per_kernel: 0.9722, fitted_law.host.eager_s_per_latent_layer: 1.001,
      fitted_law.host.eager_s_per_state_layer: 1.008, device.kernel_launch_s: 0.9981, device.compute.derate: 0.9977,
      interconnect.intra_node.derate: 1.002, interconnect.inter_node.link_latency_s: 1.005,
      fitted_law.elementwise.memory_ratio: 0.9928, fitted_law.experts.floor_ratio: 0.9981,
      fitted_law.experts.block_fp8.floor_ratio: 1.001, fitted_law.attention.floor_s: 0.9981,
      fitted_law.product.fp8_compute_ratio: 0.9914, fitted_law.experts.routing_skew: 1.004,
      fitted_law.experts.compute_ratio: 1.01, fitted_law.attention.memory_ratio: 0.9986}
  - when: {engine: trtllm, architecture: blackwell}
    ratios: {
      host.front_end_s_per_request: 1.068, host.front_end_s_per_token: 0.888, fitted_law.host.gap_s: 0.965,
      fitted_law.host.gap_s_per_request: 0.8018, fitted_law.host.gap_s_per_draft: 0.8854,
      fitted_law.host.gap_s_per_drafting_request: 0.8884, fitted_law.host.gap_s_among_ranks: 0.7456,
      fitted_law.host.stream_s_per_chunk: 1.05, fitted_law.host.request_delay_s: 1.105,
      fitted_law.host.handoff_delay_s: 1.197, fitted_law.host.eager_s_per_kernel: 0.8174,
      fitted_law.host.eager_s_per_expert_layer: 0.9023, fitted_law.host.eager_s_per_latent_layer: 0.8946,
      device.kernel_launch_s: 0.9009, device.memory.derate: 0.9767, device.compute.derate: 0.9706,
      interconnect.intra_node.link_latency_s: 0.8483, interconnect.intra_node.derate: 0.8383,
      fitted_law.product.floor_s: 0.8937, fitted_law.elementwise.memory_ratio: 0.8403,
      fitted_law.elementwise.cast_memory_ratio: 0.9494, fitted_law.experts.floor_ratio: 0.9557,
      fitted_law.experts.routing_ratio: 1.051, fitted_law.experts.load_variance_ratio: 0.9467,
      fitted_law.experts.block_fp8.floor_ratio: 1.204, fitted_law.experts.fp4.floor_ratio: 0.8649,
      fitted_law.experts.weight_only_floor_ratio: 0.9166, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9155,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.154, fitted_law.experts.dispatched_fp4.floor_ratio: 0.8908,
      fitted_law.attention.floor_s: 1.035, fitted_law.latent_attention.floor_s: 0.8651,
      fitted_law.all_reduce.ring_latency_s: 1.087, fitted_law.exchange.gather.latency_s: 0.918,
      fitted_law.exchange.one_sided.latency_s: 0.9585, fitted_law.product.fp8_compute_ratio: 1.028,
      fitted_law.product.block_compute_ratio: 1.03, fitted_law.experts.compute_ratio: 1.023,
      fitted_law.experts.block_fp8.compute_ratio: 0.9783, fitted_law.experts.fp4.compute_ratio: 1.049,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.8628,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.095, fitted_law.attention.compute_ratio: 0.9203,
      fitted_law.latent_attention.compute_ratio: 1.093, fitted_law.latent_attention.prefill_ratio: 1.014,
      fitted_law.latent_attention.memory_ratio: 0.9474, fitted_law.exchange.gather.derate: 1.108,
      fitted_law.exchange.one_sided.derate: 1.093, fitted_law.product.quantized_memory_ratio: 0.9684,
      fitted_law.experts.memory_ratio: 1.013, fitted_law.experts.fp4.memory_ratio: 0.9835,
      fitted_law.experts.weight_only_memory_ratio: 1.018, fitted_law.experts.weight_only_fp4.memory_ratio: 1.018,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9235,
      fitted_law.experts.dispatched_fp4.memory_ratio: 0.9821, fitted_law.attention.memory_ratio: 0.8621}
  - when: {engine: trtllm, architecture: blackwell}
    oldest: 2025-07
    newest: 2026-05
    ratios_per_month_of_age: {
      host.front_end_s_per_request: 1.002, host.front_end_s_per_token: 0.9939, fitted_law.host.gap_s_per_draft: 0.9979,
      fitted_law.host.gap_s_among_ranks: 0.9851, fitted_law.host.stream_s_per_chunk: 1.001,
      fitted_law.host.request_delay_s: 0.9963, fitted_law.host.handoff_delay_s: 1.007,
      fitted_law.host.eager_s_per_kernel: 0.9669, fitted_law.host.eager_s_per_latent_layer: 0.9964,
      device.kernel_launch_s: 1.02, device.memory.derate: 0.9987, device.compute.derate: 1.001,
      interconnect.intra_node.derate: 0.9954, fitted_law.product.floor_s: 1.002,
      fitted_law.elementwise.memory_ratio: 0.9988, fitted_law.experts.floor_ratio: 1.008,
      fitted_law.experts.routing_ratio: 0.9988, fitted_law.experts.load_variance_ratio: 0.9985,
      fitted_law.experts.block_fp8.floor_ratio: 1.013, fitted_law.experts.fp4.floor_ratio: 0.9975,
      fitted_law.experts.weight_only_floor_ratio: 0.9969, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9968,
      fitted_law.experts.dispatched_fp4.floor_ratio: 0.9961, fitted_law.attention.floor_s: 0.9988,
      fitted_law.exchange.one_sided.latency_s: 0.996, fitted_law.product.fp4_compute_ratio: 1.002,
      fitted_law.product.block_compute_ratio: 0.9982, fitted_law.experts.routing_skew: 0.9923,
      fitted_law.experts.compute_ratio: 1.001, fitted_law.experts.block_fp8.compute_ratio: 0.9974,
      fitted_law.experts.fp4.compute_ratio: 1.003, fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9975,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.003, fitted_law.attention.compute_ratio: 1.002,
      fitted_law.latent_attention.compute_ratio: 1.002, fitted_law.latent_attention.prefill_ratio: 1.003,
      fitted_law.latent_attention.memory_ratio: 0.9976, fitted_law.exchange.one_sided.derate: 1.003,
      fitted_law.experts.memory_ratio: 0.9965, fitted_law.experts.block_fp8.memory_ratio: 0.9951,
      fitted_law.experts.weight_only_memory_ratio: 1.001, fitted_law.experts.weight_only_fp4.memory_ratio: 1.001,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9986}
  - when: {engine: trtllm, architecture: blackwell-rtx}
    ratios: {
      fitted_law.host.request_delay_s: 1.021, device.memory.derate: 1.032, device.compute.derate: 1.056,
      interconnect.intra_node.derate: 1.142, fitted_law.product.fp8_compute_ratio: 1.065,
      fitted_law.product.fp4_compute_ratio: 1.066, fitted_law.attention.compute_ratio: 1.162,
      fitted_law.product.quantized_memory_ratio: 1.024, fitted_law.attention.memory_ratio: 1.084}
  - when: {engine: trtllm, architecture: hopper}
    ratios: {
      host.front_end_s_per_token: 1.02, fitted_law.host.gap_s_per_request: 1.222,
      fitted_law.host.gap_s_among_ranks: 1.307, fitted_law.host.handoff_delay_s: 0.8048,
      fitted_law.host.eager_s_per_kernel: 1.238, fitted_law.host.eager_s_per_latent_layer: 1.238,
      device.kernel_launch_s: 1.099, device.memory.derate: 0.9861, device.compute.derate: 0.9658,
      interconnect.intra_node.link_latency_s: 0.9714, interconnect.intra_node.derate: 1.018,
      interconnect.inter_node.link_latency_s: 1.345, fitted_law.product.floor_s: 1.083,
      fitted_law.elementwise.memory_ratio: 1.099, fitted_law.elementwise.cast_memory_ratio: 1.014,
      fitted_law.experts.floor_ratio: 0.8949, fitted_law.experts.routing_ratio: 0.9251,
      fitted_law.experts.load_variance_ratio: 1.134, fitted_law.experts.block_fp8.floor_ratio: 0.8776,
      fitted_law.attention.floor_s: 0.901, fitted_law.all_reduce.ring_latency_s: 1.059,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9506, fitted_law.exchange.one_sided.latency_s: 1.058,
      fitted_law.product.fp8_compute_ratio: 1.043, fitted_law.experts.routing_skew: 1.147,
      fitted_law.experts.compute_ratio: 0.9512, fitted_law.experts.block_fp8.compute_ratio: 1.012,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.7973, fitted_law.attention.compute_ratio: 0.9535,
      fitted_law.latent_attention.compute_ratio: 0.8409, fitted_law.latent_attention.prefill_ratio: 0.9334,
      fitted_law.latent_attention.memory_ratio: 0.8148, fitted_law.exchange.one_sided.derate: 0.9352,
      fitted_law.experts.memory_ratio: 0.9679, fitted_law.experts.block_fp8.memory_ratio: 0.9861,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9792, fitted_law.attention.memory_ratio: 1.047}
  - when: {engine: trtllm, architecture: hopper}
    oldest: 2025-07
    newest: 2026-05
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_request: 1.013, fitted_law.host.request_delay_s: 0.9972,
      fitted_law.host.eager_s_per_kernel: 1.023, fitted_law.host.eager_s_per_latent_layer: 1.013,
      device.kernel_launch_s: 0.9989, device.compute.derate: 0.9987, interconnect.intra_node.derate: 0.9966,
      fitted_law.product.floor_s: 1.002, fitted_law.elementwise.cast_memory_ratio: 0.9959,
      fitted_law.experts.floor_ratio: 0.9936, fitted_law.experts.block_fp8.floor_ratio: 0.9936,
      fitted_law.attention.floor_s: 0.9963, fitted_law.all_reduce.quantized_bytes_ratio: 1.001,
      fitted_law.product.fp8_compute_ratio: 0.9979, fitted_law.product.block_compute_ratio: 1.002,
      fitted_law.experts.routing_skew: 1.01, fitted_law.experts.compute_ratio: 1.002,
      fitted_law.experts.block_fp8.compute_ratio: 1.003, fitted_law.attention.compute_ratio: 0.9974,
      fitted_law.latent_attention.memory_ratio: 0.9949, fitted_law.experts.memory_ratio: 1.003,
      fitted_law.experts.block_fp8.memory_ratio: 1.003}
  - when: {engine: vllm, architecture: ada}
    ratios: {
      fitted_law.experts.memory_ratio: 0.9737, fitted_law.experts.weight_only_memory_ratio: 0.9735}
  - when: {engine: vllm, architecture: ada}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      device.compute.derate: 1.001, fitted_law.product.quantized_memory_ratio: 1.003,
      fitted_law.experts.memory_ratio: 0.9941, fitted_law.experts.weight_only_memory_ratio: 0.994,
      fitted_law.attention.memory_ratio: 0.9985}
  - when: {engine: vllm, architecture: ampere}
    ratios: {
      device.compute.derate: 0.9877, fitted_law.experts.routing_skew: 1.074, fitted_law.experts.compute_ratio: 0.9513,
      fitted_law.experts.weight_only_compute_ratio: 0.9517, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9512,
      fitted_law.attention.compute_ratio: 0.9758}
  - when: {engine: vllm, architecture: ampere}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      device.memory.derate: 1.002, device.compute.derate: 0.9966, fitted_law.experts.routing_ratio: 0.9972,
      fitted_law.experts.routing_skew: 1.02, fitted_law.experts.compute_ratio: 0.9862,
      fitted_law.experts.weight_only_compute_ratio: 0.9863, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9862,
      fitted_law.attention.compute_ratio: 0.9932}
  - when: {engine: vllm, architecture: blackwell}
    ratios: {
      host.front_end_s_per_token: 0.9768, fitted_law.host.gap_s_per_request: 1.194,
      fitted_law.host.request_delay_s: 0.9046, fitted_law.host.eager_s_per_kernel: 0.9383,
      device.kernel_launch_s: 0.9704, interconnect.intra_node.derate: 0.9581, fitted_law.product.floor_s: 0.9537,
      fitted_law.experts.floor_ratio: 1.137, fitted_law.experts.block_fp8.floor_ratio: 1.067,
      fitted_law.experts.fp4.floor_ratio: 1.067, fitted_law.experts.weight_only_floor_ratio: 0.9785,
      fitted_law.experts.weight_only_fp4.floor_ratio: 1.018, fitted_law.attention.floor_s: 1.13,
      fitted_law.all_reduce.quantized_bytes_ratio: 1.043, fitted_law.product.fp8_compute_ratio: 0.9828,
      fitted_law.experts.compute_ratio: 1.032, fitted_law.experts.weight_only_compute_ratio: 1.044,
      fitted_law.experts.memory_ratio: 1.018, fitted_law.experts.weight_only_memory_ratio: 1.018,
      fitted_law.attention.memory_ratio: 0.9854}
  - when: {engine: vllm, architecture: blackwell}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 0.9957, fitted_law.host.gap_s_per_request: 0.9976,
      fitted_law.host.request_delay_s: 0.9832, fitted_law.host.eager_s_per_kernel: 0.9753,
      device.kernel_launch_s: 0.979, device.compute.derate: 1.001, interconnect.intra_node.link_latency_s: 0.9842,
      interconnect.intra_node.derate: 0.9923, fitted_law.product.floor_s: 0.99,
      fitted_law.elementwise.memory_ratio: 0.9981, fitted_law.experts.floor_ratio: 1.016,
      fitted_law.experts.block_fp8.floor_ratio: 1.011, fitted_law.experts.fp4.floor_ratio: 1.007,
      fitted_law.experts.weight_only_floor_ratio: 0.9936, fitted_law.experts.weight_only_fp4.floor_ratio: 1.001,
      fitted_law.attention.floor_s: 1.007, fitted_law.all_reduce.quantized_bytes_ratio: 1.013,
      fitted_law.product.fp8_compute_ratio: 0.9955, fitted_law.experts.routing_skew: 0.9979,
      fitted_law.experts.compute_ratio: 1.006, fitted_law.experts.weight_only_compute_ratio: 1.009,
      fitted_law.experts.weight_only_fp4.compute_ratio: 1.005, fitted_law.product.quantized_memory_ratio: 0.999,
      fitted_law.experts.memory_ratio: 1.001, fitted_law.experts.weight_only_memory_ratio: 1.003,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.001, fitted_law.attention.memory_ratio: 0.9979}
  - when: {engine: vllm, architecture: blackwell-rtx}
    ratios: {
      fitted_law.host.request_delay_s: 1.082, device.kernel_launch_s: 1.487, device.memory.derate: 0.9576,
      device.compute.derate: 0.899, interconnect.intra_node.link_latency_s: 1.469,
      interconnect.intra_node.derate: 0.8845, fitted_law.product.floor_s: 1.06, fitted_law.experts.floor_ratio: 1.042,
      fitted_law.experts.block_fp8.floor_ratio: 0.7892, fitted_law.experts.weight_only_floor_ratio: 1.055,
      fitted_law.attention.floor_s: 1.124, fitted_law.product.fp8_compute_ratio: 0.8485,
      fitted_law.product.block_compute_ratio: 0.8187, fitted_law.experts.routing_skew: 1.125,
      fitted_law.experts.compute_ratio: 1.036, fitted_law.experts.block_fp8.compute_ratio: 0.8534,
      fitted_law.experts.weight_only_compute_ratio: 1.188, fitted_law.experts.memory_ratio: 1.044,
      fitted_law.experts.block_fp8.memory_ratio: 1.184, fitted_law.experts.weight_only_memory_ratio: 0.9581,
      fitted_law.attention.memory_ratio: 0.9386}
  - when: {engine: vllm, architecture: blackwell-rtx}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      fitted_law.host.request_delay_s: 1.007, device.kernel_launch_s: 1.016,
      interconnect.intra_node.link_latency_s: 1.012, fitted_law.experts.floor_ratio: 1.003,
      fitted_law.product.fp8_compute_ratio: 0.9971, fitted_law.product.block_compute_ratio: 0.996,
      fitted_law.experts.routing_skew: 1.004, fitted_law.experts.compute_ratio: 1.005,
      fitted_law.experts.block_fp8.compute_ratio: 0.9968, fitted_law.experts.weight_only_compute_ratio: 1.008,
      fitted_law.experts.memory_ratio: 1.001, fitted_law.experts.block_fp8.memory_ratio: 1.004}
  - when: {engine: vllm, architecture: cdna3}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.128, fitted_law.host.request_delay_s: 1.433,
      fitted_law.host.eager_s_per_kernel: 1.363, device.kernel_launch_s: 0.9772, device.memory.derate: 0.9704,
      interconnect.intra_node.link_latency_s: 0.9741, interconnect.intra_node.derate: 1.01,
      fitted_law.elementwise.memory_ratio: 0.8067, fitted_law.experts.floor_ratio: 1.041,
      fitted_law.experts.weight_only_floor_ratio: 1.037, fitted_law.experts.weight_only_fp4.floor_ratio: 1.034,
      fitted_law.attention.floor_s: 0.9829, fitted_law.all_reduce.ring_latency_s: 0.942,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9292, fitted_law.product.fp8_compute_ratio: 0.9795,
      fitted_law.experts.routing_skew: 0.9529, fitted_law.experts.compute_ratio: 0.9757,
      fitted_law.experts.weight_only_compute_ratio: 0.9753, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9744,
      fitted_law.product.quantized_memory_ratio: 0.9578, fitted_law.experts.memory_ratio: 0.9583,
      fitted_law.experts.weight_only_memory_ratio: 0.9567, fitted_law.experts.weight_only_fp4.memory_ratio: 0.9568}
  - when: {engine: vllm, architecture: cdna3}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_request: 1.01, fitted_law.host.request_delay_s: 1.03,
      fitted_law.host.eager_s_per_kernel: 1.026, device.kernel_launch_s: 0.9989, device.memory.derate: 0.9986,
      interconnect.intra_node.link_latency_s: 0.9988, fitted_law.elementwise.memory_ratio: 0.99,
      fitted_law.experts.floor_ratio: 1.002, fitted_law.experts.weight_only_floor_ratio: 1.002,
      fitted_law.experts.weight_only_fp4.floor_ratio: 1.002, fitted_law.all_reduce.quantized_bytes_ratio: 0.9966,
      fitted_law.product.fp8_compute_ratio: 0.999, fitted_law.experts.routing_skew: 0.9977,
      fitted_law.experts.compute_ratio: 0.9988, fitted_law.experts.weight_only_compute_ratio: 0.9988,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9988, fitted_law.product.quantized_memory_ratio: 0.998,
      fitted_law.experts.memory_ratio: 0.998, fitted_law.experts.weight_only_memory_ratio: 0.9979,
      fitted_law.experts.weight_only_fp4.memory_ratio: 0.9979}
  - when: {engine: vllm, architecture: cdna4}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.168, fitted_law.host.request_delay_s: 1.152,
      fitted_law.host.eager_s_per_kernel: 0.8135, fitted_law.host.eager_s_per_state_layer: 0.862,
      device.kernel_launch_s: 0.9738, device.memory.derate: 1.015, device.compute.derate: 1.05,
      interconnect.intra_node.link_latency_s: 1.113, interconnect.intra_node.derate: 1.382,
      fitted_law.product.floor_s: 1.014, fitted_law.elementwise.memory_ratio: 0.8405,
      fitted_law.experts.floor_ratio: 0.9027, fitted_law.experts.fp4.floor_ratio: 0.9894,
      fitted_law.experts.weight_only_floor_ratio: 0.9234, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9243,
      fitted_law.attention.floor_s: 1.01, fitted_law.latent_attention.floor_s: 1.113,
      fitted_law.sparse_attention.indexer_floor_s: 0.7905, fitted_law.state.floor_ratio: 1.347,
      fitted_law.state.prefill_ratio: 0.6444, fitted_law.state.memory_ratio: 1.018,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9567, fitted_law.product.fp8_compute_ratio: 1.073,
      fitted_law.product.fp4_compute_ratio: 1.13, fitted_law.experts.routing_skew: 0.896,
      fitted_law.experts.compute_ratio: 1.137, fitted_law.experts.weight_only_compute_ratio: 1.013,
      fitted_law.experts.weight_only_fp4.compute_ratio: 1.013, fitted_law.sparse_attention.prefill_memory_ratio: 1.199,
      fitted_law.product.quantized_memory_ratio: 0.9805, fitted_law.experts.fp4.memory_ratio: 0.9557,
      fitted_law.experts.weight_only_memory_ratio: 1.028, fitted_law.experts.weight_only_fp4.memory_ratio: 1.028,
      fitted_law.attention.memory_ratio: 0.9883}
  - when: {engine: vllm, architecture: cdna4}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_request: 0.9955, fitted_law.host.request_delay_s: 1.034,
      fitted_law.host.eager_s_per_kernel: 0.9897, device.kernel_launch_s: 1.004,
      interconnect.intra_node.link_latency_s: 1.007, fitted_law.product.floor_s: 1.001,
      fitted_law.elementwise.memory_ratio: 0.9925, fitted_law.experts.floor_ratio: 0.996,
      fitted_law.experts.weight_only_floor_ratio: 0.9963, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9963,
      fitted_law.attention.floor_s: 1.005, fitted_law.all_reduce.quantized_bytes_ratio: 0.9979,
      fitted_law.product.fp8_compute_ratio: 0.9976, fitted_law.experts.routing_skew: 0.9991,
      fitted_law.product.quantized_memory_ratio: 0.999, fitted_law.experts.memory_ratio: 1.001,
      fitted_law.experts.weight_only_memory_ratio: 1.001, fitted_law.experts.weight_only_fp4.memory_ratio: 1.001}
  - when: {engine: vllm, architecture: hopper}
    ratios: {
      host.front_end_s_per_token: 1.018, host.step_s: 1.167, fitted_law.host.gap_s_per_request: 0.8746,
      fitted_law.host.stream_s_per_chunk: 1.035, fitted_law.host.request_delay_s: 0.6227,
      fitted_law.host.eager_s_per_kernel: 0.9652, device.kernel_launch_s: 0.9744,
      interconnect.intra_node.link_latency_s: 0.9614, interconnect.intra_node.derate: 1.035,
      fitted_law.elementwise.memory_ratio: 1.067, fitted_law.experts.floor_ratio: 0.9806,
      fitted_law.experts.routing_ratio: 1.024, fitted_law.experts.block_fp8.floor_ratio: 0.9825,
      fitted_law.experts.weight_only_floor_ratio: 0.8921, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9287,
      fitted_law.attention.floor_s: 0.9558, fitted_law.product.block_compute_ratio: 0.9859,
      fitted_law.experts.routing_skew: 0.9819, fitted_law.experts.compute_ratio: 0.9525,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9766, fitted_law.attention.compute_ratio: 0.9868,
      fitted_law.experts.block_fp8.memory_ratio: 0.987, fitted_law.experts.weight_only_memory_ratio: 1.031,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.014, fitted_law.attention.memory_ratio: 0.969}
  - when: {engine: vllm, architecture: hopper}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      host.step_s: 1.017, fitted_law.host.gap_s_per_request: 1.007, fitted_law.host.stream_s_per_chunk: 1.002,
      fitted_law.host.request_delay_s: 0.9565, device.kernel_launch_s: 1.023, device.compute.derate: 1.001,
      interconnect.intra_node.link_latency_s: 0.9965, interconnect.intra_node.derate: 1.008,
      fitted_law.elementwise.memory_ratio: 1.016, fitted_law.experts.floor_ratio: 1.019,
      fitted_law.experts.routing_ratio: 1.008, fitted_law.experts.block_fp8.floor_ratio: 1.003,
      fitted_law.experts.weight_only_floor_ratio: 0.9864, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9954,
      fitted_law.attention.floor_s: 0.9981, fitted_law.all_reduce.quantized_bytes_ratio: 0.9843,
      fitted_law.product.fp8_compute_ratio: 1.003, fitted_law.product.block_compute_ratio: 0.9964,
      fitted_law.experts.routing_skew: 0.9919, fitted_law.experts.compute_ratio: 0.9895,
      fitted_law.experts.block_fp8.compute_ratio: 0.9974, fitted_law.experts.weight_only_compute_ratio: 0.9981,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9962, fitted_law.attention.compute_ratio: 0.9979,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.002, fitted_law.product.quantized_memory_ratio: 1.002,
      fitted_law.experts.memory_ratio: 0.9973, fitted_law.experts.block_fp8.memory_ratio: 0.9966,
      fitted_law.experts.weight_only_memory_ratio: 1.004, fitted_law.experts.weight_only_fp4.memory_ratio: 1.002,
      fitted_law.attention.memory_ratio: 0.9931}
