# What engines make of a machine's bare times: see docs/cost.md. Written by scripts/refit.
# Fitted on the serving runs that docs/accuracy.md credits.
layers:
  - when: {}
    ratios: {
      host.front_end_s_per_token: 3.308, host.step_s: 0.5798, host.step_s_per_request: 0.5412,
      fitted_law.host.gap_s: 0.4971, fitted_law.host.gap_s_per_request: 1.437, fitted_law.host.gap_s_per_draft: 1.463,
      fitted_law.host.gap_s_per_drafting_request: 1.402, fitted_law.host.gap_s_among_ranks: 2.291,
      fitted_law.host.stream_s_per_chunk: 0.6994, fitted_law.host.handoff_delay_s: 3.66,
      fitted_law.host.eager_s_per_kernel: 1.347, fitted_law.host.eager_s_per_expert_layer: 0.2311,
      fitted_law.host.eager_s_per_latent_layer: 1.534, device.kernel_launch_s: 0.9681,
      interconnect.inter_node.link_latency_s: 1.024, fitted_law.product.floor_s: 0.9547,
      fitted_law.elementwise.memory_ratio: 0.9907, fitted_law.experts.floor_ratio: 1.021,
      fitted_law.experts.routing_ratio: 0.9912, fitted_law.experts.load_variance_ratio: 0.987,
      fitted_law.experts.block_fp8.floor_ratio: 1.016, fitted_law.experts.weight_only_floor_ratio: 0.9353,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9701, fitted_law.attention.floor_s: 1.082,
      fitted_law.latent_attention.floor_s: 0.9755, fitted_law.sparse_attention.indexer_floor_s: 1.05,
      fitted_law.state.floor_ratio: 0.9936, fitted_law.state.memory_ratio: 1.015,
      fitted_law.product.fp8_compute_ratio: 0.9755, fitted_law.product.fp4_compute_ratio: 1.014,
      fitted_law.product.block_compute_ratio: 0.9875, fitted_law.experts.routing_skew: 1.032,
      fitted_law.experts.block_fp8.compute_ratio: 0.9862, fitted_law.experts.fp4.compute_ratio: 1.009,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.978,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9942,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.014, fitted_law.attention.compute_ratio: 0.9935,
      fitted_law.latent_attention.compute_ratio: 1.006, fitted_law.latent_attention.prefill_ratio: 0.9948,
      fitted_law.latent_attention.memory_ratio: 0.9943, fitted_law.sparse_attention.prefill_memory_ratio: 1.014,
      fitted_law.experts.weight_only_memory_ratio: 1.008, fitted_law.experts.weight_only_fp4.memory_ratio: 1.01,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9925, fitted_law.attention.memory_ratio: 0.9668}
  - when: {architecture: ada}
    ratios: {
      fitted_law.experts.memory_ratio: 0.9881, fitted_law.experts.weight_only_memory_ratio: 0.9881}
  - when: {architecture: ampere}
    ratios: {
      device.compute.derate: 0.9944, fitted_law.experts.routing_skew: 1.019, fitted_law.experts.compute_ratio: 0.9776,
      fitted_law.experts.weight_only_compute_ratio: 0.9843, fitted_law.experts.weight_only_fp4.compute_ratio: 0.985}
  - when: {architecture: blackwell}
    ratios: {
      host.front_end_s_per_token: 1.036, fitted_law.host.gap_s: 1.012, fitted_law.host.gap_s_per_request: 0.9242,
      fitted_law.host.gap_s_per_draft: 0.8822, fitted_law.host.gap_s_per_drafting_request: 0.9918,
      fitted_law.host.gap_s_among_ranks: 0.8386, fitted_law.host.request_delay_s: 0.983,
      fitted_law.host.handoff_delay_s: 0.9885, fitted_law.host.eager_s_per_kernel: 0.9253,
      fitted_law.host.eager_s_per_expert_layer: 0.9618, fitted_law.host.eager_s_per_latent_layer: 0.9601,
      fitted_law.host.eager_s_per_state_layer: 0.9652, device.kernel_launch_s: 0.9834, device.compute.derate: 1.01,
      interconnect.intra_node.link_latency_s: 0.9921, interconnect.intra_node.derate: 0.9741,
      fitted_law.product.floor_s: 0.9639, fitted_law.experts.floor_ratio: 1.053,
      fitted_law.experts.routing_ratio: 0.971, fitted_law.experts.load_variance_ratio: 0.982,
      fitted_law.experts.block_fp8.floor_ratio: 1.033, fitted_law.experts.weight_only_floor_ratio: 0.9917,
      fitted_law.attention.floor_s: 1.088, fitted_law.latent_attention.floor_s: 0.9582,
      fitted_law.state.floor_ratio: 0.9886, fitted_law.product.fp4_compute_ratio: 1.005,
      fitted_law.experts.routing_skew: 0.9884, fitted_law.experts.compute_ratio: 1.021,
      fitted_law.experts.block_fp8.compute_ratio: 0.9943, fitted_law.experts.fp4.compute_ratio: 1.011,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.011,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.02, fitted_law.latent_attention.compute_ratio: 1.016,
      fitted_law.experts.memory_ratio: 1.009, fitted_law.experts.weight_only_memory_ratio: 1.008,
      fitted_law.attention.memory_ratio: 0.9819}
  - when: {architecture: blackwell-rtx}
    ratios: {
      fitted_law.host.eager_s_per_kernel: 1.028, device.kernel_launch_s: 1.098, device.compute.derate: 0.8896,
      interconnect.intra_node.link_latency_s: 1.539, interconnect.intra_node.derate: 0.8841,
      fitted_law.product.floor_s: 1.115, fitted_law.experts.floor_ratio: 0.7336,
      fitted_law.experts.routing_ratio: 1.351, fitted_law.experts.block_fp8.floor_ratio: 0.7807,
      fitted_law.experts.weight_only_floor_ratio: 0.7656, fitted_law.attention.floor_s: 1.146,
      fitted_law.state.floor_ratio: 0.9646, fitted_law.product.fp8_compute_ratio: 0.9466,
      fitted_law.product.fp4_compute_ratio: 1.122, fitted_law.product.block_compute_ratio: 0.784,
      fitted_law.experts.routing_skew: 1.239, fitted_law.experts.compute_ratio: 1.172,
      fitted_law.experts.block_fp8.compute_ratio: 0.812, fitted_law.experts.weight_only_compute_ratio: 1.37,
      fitted_law.attention.compute_ratio: 1.144, fitted_law.product.quantized_memory_ratio: 1.028,
      fitted_law.experts.memory_ratio: 0.9915, fitted_law.experts.weight_only_memory_ratio: 0.9869,
      fitted_law.attention.memory_ratio: 1.159}
  - when: {architecture: cdna3}
    ratios: {
      fitted_law.host.eager_s_per_kernel: 1.104, device.kernel_launch_s: 1.145, device.memory.derate: 0.9573,
      device.compute.derate: 0.969, interconnect.intra_node.link_latency_s: 0.8829,
      interconnect.intra_node.derate: 1.049, fitted_law.product.floor_s: 0.9117,
      fitted_law.elementwise.memory_ratio: 0.6603, fitted_law.experts.floor_ratio: 1.646,
      fitted_law.experts.routing_ratio: 0.9627, fitted_law.experts.block_fp8.floor_ratio: 1.081,
      fitted_law.experts.weight_only_floor_ratio: 1.026, fitted_law.experts.weight_only_fp4.floor_ratio: 1.026,
      fitted_law.attention.floor_s: 0.9254, fitted_law.latent_attention.floor_s: 0.8129,
      fitted_law.all_reduce.ring_latency_s: 0.9518, fitted_law.all_reduce.quantized_bytes_ratio: 0.8974,
      fitted_law.product.fp8_compute_ratio: 0.897, fitted_law.product.block_compute_ratio: 0.9289,
      fitted_law.experts.routing_skew: 1.043, fitted_law.experts.compute_ratio: 0.919,
      fitted_law.experts.block_fp8.compute_ratio: 0.9328, fitted_law.experts.weight_only_compute_ratio: 0.9289,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9388, fitted_law.latent_attention.memory_ratio: 0.9784,
      fitted_law.product.quantized_memory_ratio: 0.948, fitted_law.experts.memory_ratio: 0.9219,
      fitted_law.experts.weight_only_memory_ratio: 0.9503, fitted_law.experts.weight_only_fp4.memory_ratio: 0.9502,
      fitted_law.attention.memory_ratio: 1.025}
  - when: {architecture: cdna4}
    ratios: {
      fitted_law.host.gap_s_per_request: 0.9846, fitted_law.host.gap_s_per_draft: 0.9862,
      fitted_law.host.gap_s_per_drafting_request: 0.9879, fitted_law.host.gap_s_among_ranks: 1.099,
      fitted_law.host.eager_s_per_kernel: 0.9719, fitted_law.host.eager_s_per_latent_layer: 0.9504,
      fitted_law.host.eager_s_per_state_layer: 0.9535, device.kernel_launch_s: 0.7851, device.memory.derate: 1.034,
      device.compute.derate: 1.03, interconnect.intra_node.link_latency_s: 1.163, interconnect.intra_node.derate: 1.332,
      fitted_law.product.floor_s: 0.9372, fitted_law.elementwise.memory_ratio: 0.8106,
      fitted_law.elementwise.cast_memory_ratio: 1.129, fitted_law.experts.floor_ratio: 0.616,
      fitted_law.experts.routing_ratio: 1.058, fitted_law.experts.load_variance_ratio: 0.9515,
      fitted_law.experts.block_fp8.floor_ratio: 1.144, fitted_law.experts.fp4.floor_ratio: 1.055,
      fitted_law.experts.weight_only_floor_ratio: 0.9374, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9304,
      fitted_law.attention.floor_s: 1.762, fitted_law.latent_attention.floor_s: 1.954,
      fitted_law.sparse_attention.indexer_floor_s: 1.345, fitted_law.state.floor_ratio: 1.029,
      fitted_law.state.prefill_ratio: 0.6317, fitted_law.state.memory_ratio: 1.325,
      fitted_law.all_reduce.ring_latency_s: 0.7912, fitted_law.all_reduce.quantized_bytes_ratio: 0.9214,
      fitted_law.exchange.high_throughput.latency_s: 1.246, fitted_law.product.fp8_compute_ratio: 1.016,
      fitted_law.product.fp4_compute_ratio: 1.1, fitted_law.experts.routing_skew: 1.066,
      fitted_law.experts.compute_ratio: 0.9648, fitted_law.experts.block_fp8.compute_ratio: 0.9846,
      fitted_law.experts.fp4.compute_ratio: 0.9269, fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.076,
      fitted_law.experts.dispatched_fp4.compute_ratio: 0.859, fitted_law.attention.compute_ratio: 1.039,
      fitted_law.latent_attention.prefill_ratio: 0.9847, fitted_law.latent_attention.memory_ratio: 0.901,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.472, fitted_law.exchange.gather.derate: 0.8726,
      fitted_law.exchange.high_throughput.derate: 0.8948, fitted_law.product.quantized_memory_ratio: 0.9877,
      fitted_law.experts.memory_ratio: 1.013, fitted_law.experts.block_fp8.memory_ratio: 0.9909,
      fitted_law.experts.fp4.memory_ratio: 0.9602, fitted_law.experts.weight_only_memory_ratio: 1.041,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.04,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9416, fitted_law.attention.memory_ratio: 0.9406}
  - when: {architecture: hopper}
    ratios: {
      host.step_s: 1.059, fitted_law.host.gap_s: 0.9792, fitted_law.host.gap_s_per_request: 1.131,
      fitted_law.host.gap_s_per_draft: 1.165, fitted_law.host.gap_s_among_ranks: 1.123,
      fitted_law.host.stream_s_per_chunk: 1.033, fitted_law.host.request_delay_s: 0.9101,
      fitted_law.host.eager_s_per_kernel: 0.9902, fitted_law.host.eager_s_per_latent_layer: 1.14,
      fitted_law.host.eager_s_per_state_layer: 1.087, interconnect.intra_node.link_latency_s: 0.9846,
      interconnect.intra_node.derate: 1.027, interconnect.inter_node.link_latency_s: 1.024,
      fitted_law.elementwise.memory_ratio: 1.027, fitted_law.experts.floor_ratio: 0.9781,
      fitted_law.experts.block_fp8.floor_ratio: 0.9843, fitted_law.experts.weight_only_floor_ratio: 0.9585,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9711, fitted_law.attention.floor_s: 0.9815,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9877, fitted_law.product.fp8_compute_ratio: 0.983,
      fitted_law.experts.routing_skew: 1.01, fitted_law.experts.weight_only_compute_ratio: 0.9887,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9835, fitted_law.attention.compute_ratio: 0.9925,
      fitted_law.experts.weight_only_memory_ratio: 1.012, fitted_law.attention.memory_ratio: 0.9853}
  - when: {engine: atom}
    ratios: {
      host.front_end_s_per_token: 1.011, fitted_law.host.gap_s: 1.013, fitted_law.host.gap_s_per_request: 0.6847,
      fitted_law.host.gap_s_per_draft: 1.341, fitted_law.host.gap_s_per_drafting_request: 1.656,
      fitted_law.host.gap_s_among_ranks: 0.7655, fitted_law.host.request_delay_s: 0.9578,
      fitted_law.host.eager_s_per_kernel: 0.9264, fitted_law.host.eager_s_per_expert_layer: 0.9104,
      fitted_law.host.eager_s_per_latent_layer: 0.8219, fitted_law.host.eager_s_per_state_layer: 0.8642,
      device.kernel_launch_s: 1.123, device.memory.derate: 1.015, device.compute.derate: 1.014,
      interconnect.intra_node.link_latency_s: 1.1, interconnect.intra_node.derate: 0.7804,
      fitted_law.product.floor_s: 0.9871, fitted_law.elementwise.memory_ratio: 1.043,
      fitted_law.experts.floor_ratio: 0.991, fitted_law.experts.routing_ratio: 0.988,
      fitted_law.experts.block_fp8.floor_ratio: 0.9202, fitted_law.experts.fp4.floor_ratio: 1.104,
      fitted_law.attention.floor_s: 1.424, fitted_law.sparse_attention.indexer_floor_s: 1.564,
      fitted_law.state.floor_ratio: 0.7688, fitted_law.state.prefill_ratio: 1.187, fitted_law.state.memory_ratio: 1.209,
      fitted_law.product.fp8_compute_ratio: 1.11, fitted_law.product.fp4_compute_ratio: 1.037,
      fitted_law.product.block_compute_ratio: 1.071, fitted_law.experts.routing_skew: 0.9916,
      fitted_law.experts.compute_ratio: 0.9947, fitted_law.experts.block_fp8.compute_ratio: 1.054,
      fitted_law.experts.fp4.compute_ratio: 0.9288, fitted_law.attention.compute_ratio: 1.006,
      fitted_law.latent_attention.memory_ratio: 1.013, fitted_law.sparse_attention.prefill_memory_ratio: 1.052,
      fitted_law.exchange.gather.derate: 0.9165, fitted_law.product.quantized_memory_ratio: 1.012,
      fitted_law.experts.memory_ratio: 1.029, fitted_law.experts.block_fp8.memory_ratio: 1.035,
      fitted_law.experts.fp4.memory_ratio: 0.9946, fitted_law.attention.memory_ratio: 0.9674}
  - when: {engine: atom}
    oldest: 2026-05
    newest: 2026-08
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_draft: 0.9723, fitted_law.host.gap_s_per_drafting_request: 0.9896,
      fitted_law.host.eager_s_per_kernel: 0.926, fitted_law.host.eager_s_per_state_layer: 0.9946,
      device.kernel_launch_s: 1.001, device.memory.derate: 0.9966, device.compute.derate: 0.9924,
      interconnect.intra_node.link_latency_s: 1.003, interconnect.intra_node.derate: 0.9519,
      fitted_law.product.floor_s: 0.9967, fitted_law.elementwise.memory_ratio: 0.9878,
      fitted_law.experts.floor_ratio: 1.002, fitted_law.experts.block_fp8.floor_ratio: 1.004,
      fitted_law.experts.fp4.floor_ratio: 0.998, fitted_law.attention.floor_s: 1.033,
      fitted_law.latent_attention.floor_s: 0.9958, fitted_law.sparse_attention.indexer_floor_s: 1.027,
      fitted_law.state.floor_ratio: 0.9809, fitted_law.product.fp8_compute_ratio: 0.9805,
      fitted_law.product.block_compute_ratio: 0.9852, fitted_law.experts.routing_skew: 1.003,
      fitted_law.experts.compute_ratio: 0.9851, fitted_law.experts.block_fp8.compute_ratio: 0.9866,
      fitted_law.latent_attention.memory_ratio: 1.001, fitted_law.experts.memory_ratio: 1.007,
      fitted_law.experts.block_fp8.memory_ratio: 0.9938, fitted_law.experts.fp4.memory_ratio: 1.013,
      fitted_law.attention.memory_ratio: 0.9889}
  - when: {engine: atom}
    oldest: 2026-02
    newest: 2026-05
    ratios_per_month_of_age: {
      fitted_law.host.eager_s_per_kernel: 1.038, device.kernel_launch_s: 1.04, fitted_law.attention.floor_s: 0.9891,
      fitted_law.latent_attention.floor_s: 1.029, fitted_law.experts.memory_ratio: 0.9983}
  - when: {engine: sglang}
    ratios: {
      host.front_end_s_per_token: 1.457, host.step_s: 0.906, host.step_s_per_request: 1.024,
      fitted_law.host.gap_s: 1.066, fitted_law.host.gap_s_per_request: 0.7604, fitted_law.host.gap_s_per_draft: 2.937,
      fitted_law.host.gap_s_per_drafting_request: 1.139, fitted_law.host.gap_s_among_ranks: 2.629,
      fitted_law.host.stream_s_per_chunk: 0.7701, fitted_law.host.request_delay_s: 0.5767,
      fitted_law.host.handoff_delay_s: 2.519, fitted_law.host.eager_s_per_kernel: 1.519,
      fitted_law.host.eager_s_per_expert_layer: 1.039, fitted_law.host.eager_s_per_latent_layer: 1.893,
      fitted_law.host.eager_s_per_state_layer: 2.145, device.kernel_launch_s: 0.8931, device.memory.derate: 1.013,
      device.compute.derate: 0.9905, interconnect.intra_node.link_latency_s: 0.8812,
      interconnect.intra_node.derate: 1.121, interconnect.inter_node.link_latency_s: 1.256,
      fitted_law.product.floor_s: 0.757, fitted_law.elementwise.memory_ratio: 0.8306,
      fitted_law.elementwise.cast_memory_ratio: 0.9003, fitted_law.experts.floor_ratio: 0.9075,
      fitted_law.experts.routing_ratio: 0.674, fitted_law.experts.load_variance_ratio: 0.6883,
      fitted_law.experts.block_fp8.floor_ratio: 1.18, fitted_law.experts.fp4.floor_ratio: 0.7868,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.048, fitted_law.experts.dispatched_fp4.floor_ratio: 0.7757,
      fitted_law.attention.floor_s: 1.627, fitted_law.latent_attention.floor_s: 1.069,
      fitted_law.sparse_attention.indexer_floor_s: 1.771, fitted_law.state.floor_ratio: 1.07,
      fitted_law.state.memory_ratio: 0.9912, fitted_law.all_reduce.ring_latency_s: 1.383,
      fitted_law.all_reduce.quantized_bytes_ratio: 1.361, fitted_law.exchange.low_latency.latency_s: 0.7749,
      fitted_law.exchange.high_throughput.latency_s: 1.151, fitted_law.product.fp8_compute_ratio: 0.7301,
      fitted_law.product.fp4_compute_ratio: 1.039, fitted_law.product.block_compute_ratio: 0.9724,
      fitted_law.experts.routing_skew: 1.032, fitted_law.experts.compute_ratio: 1.316,
      fitted_law.experts.block_fp8.compute_ratio: 0.8993, fitted_law.experts.fp4.compute_ratio: 1.055,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.354,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.131, fitted_law.attention.compute_ratio: 0.9368,
      fitted_law.latent_attention.compute_ratio: 1.174, fitted_law.latent_attention.memory_ratio: 0.8769,
      fitted_law.sparse_attention.prefill_memory_ratio: 0.9637, fitted_law.exchange.gather.derate: 1.027,
      fitted_law.exchange.low_latency.derate: 1.255, fitted_law.exchange.high_throughput.derate: 0.9822,
      fitted_law.product.quantized_memory_ratio: 0.9755, fitted_law.experts.memory_ratio: 0.9935,
      fitted_law.attention.memory_ratio: 0.9521}
  - when: {engine: sglang}
    oldest: 2026-03
    newest: 2026-06
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.011, fitted_law.host.gap_s: 1.007, fitted_law.host.gap_s_per_draft: 1.003,
      fitted_law.host.gap_s_per_drafting_request: 1.03, fitted_law.host.gap_s_among_ranks: 1.026,
      fitted_law.host.handoff_delay_s: 1.019, fitted_law.host.eager_s_per_kernel: 1.019,
      fitted_law.host.eager_s_per_latent_layer: 0.9833, fitted_law.host.eager_s_per_state_layer: 1.039,
      device.kernel_launch_s: 1.05, device.memory.derate: 0.9978, device.compute.derate: 0.9962,
      interconnect.intra_node.link_latency_s: 0.9974, interconnect.intra_node.derate: 0.9912,
      interconnect.inter_node.link_latency_s: 1.017, fitted_law.product.floor_s: 0.9884,
      fitted_law.elementwise.memory_ratio: 0.9625, fitted_law.elementwise.cast_memory_ratio: 0.989,
      fitted_law.experts.floor_ratio: 1.106, fitted_law.experts.routing_ratio: 0.9472,
      fitted_law.experts.load_variance_ratio: 0.9764, fitted_law.experts.block_fp8.floor_ratio: 1.004,
      fitted_law.experts.fp4.floor_ratio: 0.9954, fitted_law.attention.floor_s: 1.052,
      fitted_law.latent_attention.floor_s: 0.9855, fitted_law.sparse_attention.indexer_floor_s: 1.043,
      fitted_law.state.floor_ratio: 1.016, fitted_law.all_reduce.quantized_bytes_ratio: 1.023,
      fitted_law.exchange.low_latency.latency_s: 0.9808, fitted_law.product.fp8_compute_ratio: 0.9699,
      fitted_law.product.fp4_compute_ratio: 0.9933, fitted_law.experts.routing_skew: 1.007,
      fitted_law.experts.compute_ratio: 1.015, fitted_law.experts.block_fp8.compute_ratio: 0.9956,
      fitted_law.experts.fp4.compute_ratio: 0.993, fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.023,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.006, fitted_law.attention.compute_ratio: 1.001,
      fitted_law.latent_attention.memory_ratio: 0.9906, fitted_law.product.quantized_memory_ratio: 0.9987,
      fitted_law.attention.memory_ratio: 0.9965}
  - when: {engine: sglang}
    oldest: 2025-12
    newest: 2026-03
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_request: 1.015, fitted_law.host.gap_s_per_draft: 1.001,
      fitted_law.host.gap_s_among_ranks: 1.004, fitted_law.host.eager_s_per_kernel: 0.9013,
      fitted_law.host.eager_s_per_latent_layer: 1.006, fitted_law.host.eager_s_per_state_layer: 1.042,
      device.kernel_launch_s: 1.065, device.memory.derate: 1.001, device.compute.derate: 1.001,
      interconnect.intra_node.link_latency_s: 1.017, interconnect.intra_node.derate: 0.9992,
      interconnect.inter_node.link_latency_s: 1.011, fitted_law.product.floor_s: 1.005,
      fitted_law.elementwise.memory_ratio: 0.987, fitted_law.elementwise.cast_memory_ratio: 0.9903,
      fitted_law.experts.floor_ratio: 1.054, fitted_law.experts.routing_ratio: 0.9946,
      fitted_law.experts.block_fp8.floor_ratio: 1.04, fitted_law.attention.floor_s: 1.087,
      fitted_law.latent_attention.floor_s: 1.066, fitted_law.state.floor_ratio: 1.059,
      fitted_law.all_reduce.quantized_bytes_ratio: 1.023, fitted_law.exchange.low_latency.latency_s: 0.9872,
      fitted_law.product.fp8_compute_ratio: 0.9877, fitted_law.product.fp4_compute_ratio: 1.001,
      fitted_law.product.block_compute_ratio: 1.013, fitted_law.experts.routing_skew: 0.9881,
      fitted_law.experts.compute_ratio: 1.029, fitted_law.experts.block_fp8.compute_ratio: 1.007,
      fitted_law.experts.fp4.compute_ratio: 1.001, fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.014,
      fitted_law.attention.compute_ratio: 1.002, fitted_law.latent_attention.memory_ratio: 0.9933,
      fitted_law.attention.memory_ratio: 0.9966}
  - when: {engine: sglang}
    oldest: 2025-08
    newest: 2025-12
    ratios_per_month_of_age: {
      fitted_law.host.eager_s_per_kernel: 0.8976, fitted_law.host.eager_s_per_latent_layer: 0.9817,
      device.kernel_launch_s: 0.9682, device.memory.derate: 1.001, device.compute.derate: 1.007,
      interconnect.intra_node.link_latency_s: 1.006, interconnect.intra_node.derate: 1.01,
      fitted_law.product.floor_s: 1.006, fitted_law.elementwise.memory_ratio: 1.027,
      fitted_law.experts.floor_ratio: 0.8851, fitted_law.experts.block_fp8.floor_ratio: 1.027,
      fitted_law.attention.floor_s: 0.9807, fitted_law.latent_attention.floor_s: 1.133,
      fitted_law.product.fp8_compute_ratio: 1.014, fitted_law.product.block_compute_ratio: 1.006,
      fitted_law.experts.routing_skew: 0.9974, fitted_law.experts.compute_ratio: 1.018,
      fitted_law.experts.block_fp8.compute_ratio: 1.007, fitted_law.latent_attention.memory_ratio: 0.9978}
  - when: {engine: trtllm}
    ratios: {
      host.front_end_s_per_token: 1.246, host.step_s: 0.8368, host.step_s_per_request: 0.6789,
      fitted_law.host.gap_s: 0.8466, fitted_law.host.gap_s_per_request: 1.007, fitted_law.host.gap_s_per_draft: 0.6013,
      fitted_law.host.gap_s_per_drafting_request: 0.8588, fitted_law.host.gap_s_among_ranks: 0.7922,
      fitted_law.host.stream_s_per_chunk: 0.8716, fitted_law.host.request_delay_s: 1.425,
      fitted_law.host.handoff_delay_s: 0.8238, fitted_law.host.eager_s_per_kernel: 0.9548,
      fitted_law.host.eager_s_per_expert_layer: 0.6004, fitted_law.host.eager_s_per_latent_layer: 1.297,
      device.kernel_launch_s: 0.9561, device.compute.derate: 1.046, interconnect.intra_node.link_latency_s: 0.7894,
      interconnect.intra_node.derate: 1.005, fitted_law.product.floor_s: 0.9581,
      fitted_law.elementwise.memory_ratio: 1.044, fitted_law.elementwise.cast_memory_ratio: 0.9647,
      fitted_law.experts.floor_ratio: 0.8254, fitted_law.experts.routing_ratio: 1.071,
      fitted_law.experts.load_variance_ratio: 1.093, fitted_law.experts.block_fp8.floor_ratio: 1.078,
      fitted_law.experts.fp4.floor_ratio: 0.8363, fitted_law.experts.weight_only_floor_ratio: 0.962,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9613,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.213, fitted_law.experts.dispatched_fp4.floor_ratio: 0.8112,
      fitted_law.attention.floor_s: 0.9061, fitted_law.latent_attention.floor_s: 0.9864,
      fitted_law.all_reduce.ring_latency_s: 1.174, fitted_law.all_reduce.quantized_bytes_ratio: 0.8771,
      fitted_law.exchange.gather.latency_s: 0.9163, fitted_law.exchange.one_sided.latency_s: 1.032,
      fitted_law.product.fp8_compute_ratio: 1.058, fitted_law.product.fp4_compute_ratio: 1.033,
      fitted_law.product.block_compute_ratio: 1.008, fitted_law.experts.routing_skew: 1.101,
      fitted_law.experts.compute_ratio: 1.038, fitted_law.experts.block_fp8.compute_ratio: 1.01,
      fitted_law.experts.fp4.compute_ratio: 1.053, fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.6729,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.102, fitted_law.attention.compute_ratio: 1.133,
      fitted_law.latent_attention.compute_ratio: 0.9351, fitted_law.latent_attention.prefill_ratio: 0.9113,
      fitted_law.latent_attention.memory_ratio: 0.8229, fitted_law.exchange.gather.derate: 1.033,
      fitted_law.exchange.one_sided.derate: 1.056, fitted_law.product.quantized_memory_ratio: 0.9894,
      fitted_law.experts.memory_ratio: 0.982, fitted_law.experts.fp4.memory_ratio: 0.9688,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9211,
      fitted_law.experts.dispatched_fp4.memory_ratio: 0.9753, fitted_law.attention.memory_ratio: 0.9759}
  - when: {engine: trtllm}
    oldest: 2026-02
    newest: 2026-05
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.007, fitted_law.host.gap_s: 0.9928, fitted_law.host.gap_s_per_request: 1.001,
      fitted_law.host.gap_s_per_draft: 0.976, fitted_law.host.gap_s_per_drafting_request: 0.993,
      fitted_law.host.gap_s_among_ranks: 0.9919, fitted_law.host.stream_s_per_chunk: 0.9949,
      fitted_law.host.request_delay_s: 0.9971, fitted_law.host.handoff_delay_s: 0.9928,
      fitted_law.host.eager_s_per_kernel: 0.9337, fitted_law.host.eager_s_per_expert_layer: 0.979,
      fitted_law.host.eager_s_per_latent_layer: 0.9618, device.kernel_launch_s: 0.9792, device.compute.derate: 1.007,
      interconnect.intra_node.link_latency_s: 0.9809, interconnect.intra_node.derate: 1.003,
      fitted_law.product.floor_s: 0.9923, fitted_law.elementwise.memory_ratio: 1.008,
      fitted_law.elementwise.cast_memory_ratio: 0.9994, fitted_law.experts.floor_ratio: 0.9759,
      fitted_law.experts.routing_ratio: 1.004, fitted_law.experts.load_variance_ratio: 1.002,
      fitted_law.experts.block_fp8.floor_ratio: 0.9977, fitted_law.experts.fp4.floor_ratio: 0.9836,
      fitted_law.experts.weight_only_floor_ratio: 0.9972, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9971,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.016, fitted_law.experts.dispatched_fp4.floor_ratio: 0.9799,
      fitted_law.attention.floor_s: 0.9928, fitted_law.latent_attention.floor_s: 0.996,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9904, fitted_law.product.fp8_compute_ratio: 1.011,
      fitted_law.product.fp4_compute_ratio: 1.008, fitted_law.product.block_compute_ratio: 1.001,
      fitted_law.experts.routing_skew: 1.004, fitted_law.experts.compute_ratio: 1.008,
      fitted_law.experts.block_fp8.compute_ratio: 1.002, fitted_law.experts.fp4.compute_ratio: 1.008,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9725,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.009, fitted_law.attention.compute_ratio: 1.015,
      fitted_law.latent_attention.compute_ratio: 0.9958, fitted_law.latent_attention.prefill_ratio: 0.9987,
      fitted_law.latent_attention.memory_ratio: 0.9796, fitted_law.exchange.one_sided.derate: 1.004,
      fitted_law.product.quantized_memory_ratio: 0.9989, fitted_law.experts.memory_ratio: 0.9993,
      fitted_law.experts.block_fp8.memory_ratio: 0.9945, fitted_law.experts.fp4.memory_ratio: 1.003,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9875,
      fitted_law.experts.dispatched_fp4.memory_ratio: 1.003, fitted_law.attention.memory_ratio: 0.9982}
  - when: {engine: trtllm}
    oldest: 2025-11
    newest: 2026-02
    ratios_per_month_of_age: {
      fitted_law.host.gap_s: 0.9957, fitted_law.host.gap_s_per_request: 1.015, fitted_law.host.gap_s_per_draft: 0.9908,
      fitted_law.host.gap_s_per_drafting_request: 0.9962, fitted_law.host.gap_s_among_ranks: 0.9716,
      fitted_law.host.request_delay_s: 0.9727, fitted_law.host.handoff_delay_s: 0.9952,
      fitted_law.host.eager_s_per_kernel: 0.9234, fitted_law.host.eager_s_per_latent_layer: 1.017,
      device.kernel_launch_s: 1.02, device.memory.derate: 0.9988, interconnect.intra_node.link_latency_s: 0.9954,
      interconnect.intra_node.derate: 0.9874, fitted_law.product.floor_s: 1.002,
      fitted_law.elementwise.memory_ratio: 1.003, fitted_law.elementwise.cast_memory_ratio: 0.9877,
      fitted_law.experts.floor_ratio: 0.9886, fitted_law.experts.routing_ratio: 1.008,
      fitted_law.experts.load_variance_ratio: 0.997, fitted_law.experts.block_fp8.floor_ratio: 1.012,
      fitted_law.experts.fp4.floor_ratio: 0.9867, fitted_law.experts.weight_only_floor_ratio: 0.9949,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9948, fitted_law.attention.floor_s: 0.9913,
      fitted_law.latent_attention.floor_s: 1.004, fitted_law.all_reduce.quantized_bytes_ratio: 0.9978,
      fitted_law.exchange.one_sided.latency_s: 0.9851, fitted_law.product.fp8_compute_ratio: 0.9897,
      fitted_law.product.fp4_compute_ratio: 1.006, fitted_law.product.block_compute_ratio: 0.9995,
      fitted_law.experts.routing_skew: 1.004, fitted_law.experts.compute_ratio: 1.01,
      fitted_law.experts.block_fp8.compute_ratio: 1.001, fitted_law.experts.fp4.compute_ratio: 1.008,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9816,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.01, fitted_law.attention.compute_ratio: 1.002,
      fitted_law.latent_attention.compute_ratio: 0.9953, fitted_law.latent_attention.prefill_ratio: 0.9987,
      fitted_law.latent_attention.memory_ratio: 0.9887, fitted_law.exchange.one_sided.derate: 1.007,
      fitted_law.product.quantized_memory_ratio: 0.9954, fitted_law.experts.memory_ratio: 1.001,
      fitted_law.experts.block_fp8.memory_ratio: 0.9924, fitted_law.experts.fp4.memory_ratio: 1.005,
      fitted_law.experts.weight_only_memory_ratio: 1.002, fitted_law.experts.weight_only_fp4.memory_ratio: 1.002,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9917,
      fitted_law.experts.dispatched_fp4.memory_ratio: 1.006, fitted_law.attention.memory_ratio: 0.9971}
  - when: {engine: trtllm}
    oldest: 2025-07
    newest: 2025-11
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_request: 1.057, fitted_law.host.eager_s_per_kernel: 1.119,
      fitted_law.host.eager_s_per_latent_layer: 1.09, device.kernel_launch_s: 1.115, device.memory.derate: 0.9949,
      device.compute.derate: 0.994, interconnect.intra_node.link_latency_s: 1.007,
      interconnect.intra_node.derate: 0.9749, fitted_law.product.floor_s: 1.029,
      fitted_law.elementwise.memory_ratio: 0.9949, fitted_law.elementwise.cast_memory_ratio: 0.9829,
      fitted_law.experts.floor_ratio: 1.025, fitted_law.experts.block_fp8.floor_ratio: 1.035,
      fitted_law.attention.floor_s: 0.9867, fitted_law.all_reduce.quantized_bytes_ratio: 0.9971,
      fitted_law.product.fp8_compute_ratio: 0.982, fitted_law.product.block_compute_ratio: 1.004,
      fitted_law.experts.routing_skew: 1.011, fitted_law.experts.compute_ratio: 1.006,
      fitted_law.experts.block_fp8.compute_ratio: 1.006, fitted_law.product.quantized_memory_ratio: 0.9963,
      fitted_law.experts.memory_ratio: 0.9904, fitted_law.experts.block_fp8.memory_ratio: 0.9951,
      fitted_law.experts.fp4.memory_ratio: 0.9928}
  - when: {engine: vllm}
    ratios: {
      host.front_end_s_per_token: 1.067, host.step_s: 0.9766, host.step_s_per_request: 1.019,
      fitted_law.host.gap_s: 0.7381, fitted_law.host.gap_s_per_request: 2.338, fitted_law.host.gap_s_per_draft: 0.5229,
      fitted_law.host.stream_s_per_chunk: 1.22, fitted_law.host.request_delay_s: 1.271,
      fitted_law.host.eager_s_per_kernel: 0.88, fitted_law.host.eager_s_per_expert_layer: 0.7724,
      fitted_law.host.eager_s_per_latent_layer: 0.6307, fitted_law.host.eager_s_per_state_layer: 0.5406,
      device.kernel_launch_s: 0.9707, interconnect.intra_node.link_latency_s: 1.013,
      interconnect.intra_node.derate: 1.011, fitted_law.product.floor_s: 0.9748, fitted_law.experts.floor_ratio: 1.04,
      fitted_law.experts.routing_ratio: 1.012, fitted_law.experts.block_fp8.floor_ratio: 1.006,
      fitted_law.experts.fp4.floor_ratio: 1.025, fitted_law.experts.weight_only_floor_ratio: 0.9376,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9725, fitted_law.attention.floor_s: 1.033,
      fitted_law.latent_attention.floor_s: 0.9724, fitted_law.state.floor_ratio: 1.006,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9902, fitted_law.product.fp8_compute_ratio: 0.9849,
      fitted_law.product.block_compute_ratio: 0.9845, fitted_law.experts.routing_skew: 1.024,
      fitted_law.experts.compute_ratio: 0.9779, fitted_law.experts.block_fp8.compute_ratio: 0.9888,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9804, fitted_law.attention.compute_ratio: 0.9894,
      fitted_law.experts.weight_only_memory_ratio: 1.008, fitted_law.experts.weight_only_fp4.memory_ratio: 1.011,
      fitted_law.attention.memory_ratio: 0.9732}
  - when: {engine: vllm}
    oldest: 2026-05
    newest: 2026-08
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.005, host.step_s: 0.9994, fitted_law.host.gap_s: 0.9897,
      fitted_law.host.gap_s_per_request: 1.007, fitted_law.host.stream_s_per_chunk: 1.009,
      fitted_law.host.request_delay_s: 1.014, fitted_law.host.eager_s_per_kernel: 1.05, device.kernel_launch_s: 0.9759,
      device.memory.derate: 1.001, device.compute.derate: 0.995, interconnect.intra_node.link_latency_s: 1.019,
      interconnect.intra_node.derate: 0.9828, fitted_law.product.floor_s: 0.9708,
      fitted_law.elementwise.memory_ratio: 0.9926, fitted_law.experts.floor_ratio: 1.048,
      fitted_law.experts.routing_ratio: 1.006, fitted_law.experts.block_fp8.floor_ratio: 1.006,
      fitted_law.experts.fp4.floor_ratio: 1.031, fitted_law.experts.weight_only_floor_ratio: 0.9272,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9679, fitted_law.attention.floor_s: 1.047,
      fitted_law.latent_attention.floor_s: 0.9603, fitted_law.all_reduce.ring_latency_s: 1.022,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9885, fitted_law.product.fp8_compute_ratio: 0.9743,
      fitted_law.product.block_compute_ratio: 0.9826, fitted_law.experts.routing_skew: 1.032,
      fitted_law.experts.compute_ratio: 0.9677, fitted_law.experts.block_fp8.compute_ratio: 0.9875,
      fitted_law.experts.weight_only_compute_ratio: 1.001, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9771,
      fitted_law.attention.compute_ratio: 0.9881, fitted_law.latent_attention.memory_ratio: 1.016,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.002, fitted_law.product.quantized_memory_ratio: 1.003,
      fitted_law.experts.memory_ratio: 0.9969, fitted_law.experts.block_fp8.memory_ratio: 0.9993,
      fitted_law.experts.fp4.memory_ratio: 1.005, fitted_law.experts.weight_only_memory_ratio: 1.01,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.012, fitted_law.attention.memory_ratio: 0.97}
  - when: {engine: vllm}
    oldest: 2026-02
    newest: 2026-05
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.001, host.step_s: 0.9993, fitted_law.host.gap_s_per_request: 1.009,
      fitted_law.host.stream_s_per_chunk: 1.009, fitted_law.host.request_delay_s: 0.9856,
      fitted_law.host.eager_s_per_kernel: 1.03, device.kernel_launch_s: 1.06, device.memory.derate: 0.9931,
      device.compute.derate: 0.9941, interconnect.intra_node.link_latency_s: 1.011,
      interconnect.intra_node.derate: 1.006, fitted_law.product.floor_s: 0.9863,
      fitted_law.elementwise.memory_ratio: 0.9899, fitted_law.experts.floor_ratio: 1.104,
      fitted_law.experts.routing_ratio: 1.004, fitted_law.experts.block_fp8.floor_ratio: 1.035,
      fitted_law.experts.fp4.floor_ratio: 1.01, fitted_law.experts.weight_only_floor_ratio: 0.9444,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9869, fitted_law.attention.floor_s: 1.029,
      fitted_law.all_reduce.ring_latency_s: 1.021, fitted_law.all_reduce.quantized_bytes_ratio: 0.9885,
      fitted_law.product.fp8_compute_ratio: 0.966, fitted_law.product.block_compute_ratio: 0.976,
      fitted_law.experts.routing_skew: 1.01, fitted_law.experts.compute_ratio: 0.9637,
      fitted_law.experts.block_fp8.compute_ratio: 0.9808, fitted_law.experts.weight_only_compute_ratio: 1.006,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9811, fitted_law.attention.compute_ratio: 0.983,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.005, fitted_law.product.quantized_memory_ratio: 1.003,
      fitted_law.experts.memory_ratio: 0.9745, fitted_law.experts.block_fp8.memory_ratio: 0.989,
      fitted_law.experts.fp4.memory_ratio: 0.9985, fitted_law.experts.weight_only_memory_ratio: 1.007,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.01, fitted_law.attention.memory_ratio: 0.9665}
  - when: {engine: vllm}
    oldest: 2025-08
    newest: 2026-02
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.004, host.step_s: 1.024, fitted_law.host.gap_s: 0.9904,
      fitted_law.host.gap_s_per_request: 0.9962, fitted_law.host.stream_s_per_chunk: 0.9924,
      fitted_law.host.request_delay_s: 0.9621, fitted_law.host.eager_s_per_kernel: 0.9709,
      device.kernel_launch_s: 1.005, device.memory.derate: 0.9977, device.compute.derate: 0.9979,
      interconnect.intra_node.link_latency_s: 0.9571, interconnect.intra_node.derate: 1.016,
      fitted_law.product.floor_s: 0.9868, fitted_law.elementwise.memory_ratio: 0.9677,
      fitted_law.elementwise.cast_memory_ratio: 1.017, fitted_law.experts.floor_ratio: 1.067,
      fitted_law.experts.routing_ratio: 1.018, fitted_law.experts.weight_only_floor_ratio: 0.9739,
      fitted_law.experts.weight_only_fp4.floor_ratio: 1.015, fitted_law.attention.floor_s: 0.9797,
      fitted_law.all_reduce.ring_latency_s: 0.9975, fitted_law.all_reduce.quantized_bytes_ratio: 0.978,
      fitted_law.product.fp8_compute_ratio: 1.017, fitted_law.product.block_compute_ratio: 0.9942,
      fitted_law.experts.routing_skew: 1.004, fitted_law.experts.compute_ratio: 0.9869,
      fitted_law.experts.weight_only_compute_ratio: 0.9953, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9783,
      fitted_law.attention.compute_ratio: 0.9887, fitted_law.product.quantized_memory_ratio: 1.005,
      fitted_law.experts.memory_ratio: 0.9855, fitted_law.experts.weight_only_memory_ratio: 0.9932,
      fitted_law.experts.weight_only_fp4.memory_ratio: 0.9996, fitted_law.attention.memory_ratio: 0.9937}
  - when: {machine: a100-sxm-80gb}
    ratios: {
      fitted_law.experts.routing_skew: 1.01, fitted_law.experts.compute_ratio: 0.9873,
      fitted_law.experts.weight_only_compute_ratio: 0.9911, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9915}
  - when: {machine: b200}
    ratios: {
      host.front_end_s_per_token: 1.007, fitted_law.host.gap_s: 1.014, fitted_law.host.gap_s_per_draft: 0.8865,
      fitted_law.host.gap_s_per_drafting_request: 1.023, fitted_law.host.gap_s_among_ranks: 1.084,
      fitted_law.host.request_delay_s: 1.016, fitted_law.host.eager_s_per_kernel: 1.229,
      fitted_law.host.eager_s_per_latent_layer: 1.653, fitted_law.host.eager_s_per_state_layer: 0.9652,
      device.memory.derate: 0.9923, device.compute.derate: 0.9855, interconnect.intra_node.link_latency_s: 0.991,
      interconnect.intra_node.derate: 0.9822, fitted_law.product.floor_s: 0.987, fitted_law.experts.floor_ratio: 1.03,
      fitted_law.experts.routing_ratio: 0.9432, fitted_law.experts.block_fp8.floor_ratio: 0.9888,
      fitted_law.experts.fp4.floor_ratio: 1.015, fitted_law.attention.floor_s: 1.02,
      fitted_law.state.floor_ratio: 0.9936, fitted_law.product.fp8_compute_ratio: 0.945,
      fitted_law.product.block_compute_ratio: 0.9658, fitted_law.experts.routing_skew: 0.9929,
      fitted_law.experts.compute_ratio: 0.9765, fitted_law.experts.block_fp8.compute_ratio: 0.9759,
      fitted_law.experts.memory_ratio: 0.989, fitted_law.experts.block_fp8.memory_ratio: 1.005,
      fitted_law.experts.fp4.memory_ratio: 0.9825}
  - when: {machine: b300}
    ratios: {
      fitted_law.host.gap_s_per_draft: 1.055, fitted_law.host.gap_s_per_drafting_request: 1.07,
      fitted_law.host.eager_s_per_kernel: 0.824, fitted_law.host.eager_s_per_latent_layer: 0.8711,
      device.kernel_launch_s: 1.037, interconnect.intra_node.link_latency_s: 1.01, fitted_law.product.floor_s: 0.9922,
      fitted_law.experts.floor_ratio: 1.044, fitted_law.experts.routing_ratio: 0.974,
      fitted_law.product.fp8_compute_ratio: 0.9909, fitted_law.product.block_compute_ratio: 0.9883,
      fitted_law.experts.routing_skew: 1.02, fitted_law.experts.compute_ratio: 0.9935,
      fitted_law.experts.fp4.memory_ratio: 1.009}
  - when: {machine: gb200}
    ratios: {
      fitted_law.host.gap_s_among_ranks: 0.8413, fitted_law.host.stream_s_per_chunk: 1.027,
      fitted_law.host.eager_s_per_kernel: 1.03, fitted_law.host.eager_s_per_latent_layer: 0.7878,
      device.kernel_launch_s: 1.042, device.compute.derate: 1.01, fitted_law.product.floor_s: 1.014,
      fitted_law.product.fp8_compute_ratio: 1.029, fitted_law.product.block_compute_ratio: 1.027,
      fitted_law.experts.compute_ratio: 1.015, fitted_law.experts.block_fp8.compute_ratio: 1.016,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.015}
  - when: {machine: gb300}
    ratios: {
      fitted_law.host.gap_s_among_ranks: 0.8927, fitted_law.host.eager_s_per_kernel: 0.887,
      fitted_law.host.eager_s_per_latent_layer: 0.8464, device.kernel_launch_s: 0.9198, device.memory.derate: 1.007,
      device.compute.derate: 1.016, fitted_law.product.floor_s: 0.986, fitted_law.product.fp8_compute_ratio: 1.036,
      fitted_law.product.block_compute_ratio: 1.019, fitted_law.experts.compute_ratio: 1.027,
      fitted_law.experts.block_fp8.compute_ratio: 1.013, fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.013,
      fitted_law.experts.memory_ratio: 1.008}
  - when: {machine: h100-sxm}
    ratios: {
      host.step_s: 1.018, fitted_law.host.gap_s: 0.9843, fitted_law.host.gap_s_per_request: 1.174,
      fitted_law.host.gap_s_per_draft: 1.071, fitted_law.host.gap_s_among_ranks: 1.248,
      fitted_law.host.eager_s_per_kernel: 0.7984, fitted_law.host.eager_s_per_latent_layer: 0.9227,
      device.compute.derate: 0.9914, interconnect.intra_node.derate: 1.006,
      interconnect.inter_node.link_latency_s: 1.014, fitted_law.elementwise.memory_ratio: 1.008,
      fitted_law.experts.weight_only_floor_ratio: 0.9757, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9836,
      fitted_law.attention.floor_s: 0.9836, fitted_law.product.fp8_compute_ratio: 0.9787,
      fitted_law.experts.routing_skew: 1.016, fitted_law.experts.compute_ratio: 0.9802,
      fitted_law.attention.compute_ratio: 0.9904, fitted_law.experts.block_fp8.memory_ratio: 1.007,
      fitted_law.attention.memory_ratio: 0.9847}
  - when: {machine: h200-sxm}
    ratios: {
      fitted_law.host.gap_s_per_request: 0.9635, fitted_law.host.gap_s_per_draft: 1.087,
      fitted_law.host.gap_s_among_ranks: 0.9004, fitted_law.host.stream_s_per_chunk: 0.978,
      fitted_law.host.eager_s_per_kernel: 1.24, fitted_law.host.eager_s_per_latent_layer: 1.236,
      fitted_law.host.eager_s_per_state_layer: 1.087, device.compute.derate: 1.008,
      fitted_law.experts.floor_ratio: 0.9839, fitted_law.all_reduce.quantized_bytes_ratio: 1.008,
      fitted_law.product.fp8_compute_ratio: 1.012, fitted_law.experts.routing_skew: 0.9901,
      fitted_law.experts.compute_ratio: 1.02, fitted_law.experts.block_fp8.memory_ratio: 0.9911,
      fitted_law.attention.memory_ratio: 1.007}
  - when: {machine: mi300x}
    ratios: {
      fitted_law.host.eager_s_per_kernel: 1.104, fitted_law.elementwise.memory_ratio: 0.9907,
      fitted_law.experts.floor_ratio: 1.011}
  - when: {machine: mi355x}
    ratios: {
      fitted_law.host.gap_s_per_request: 0.9846, fitted_law.host.gap_s_per_draft: 0.9862,
      fitted_law.host.gap_s_per_drafting_request: 0.9879, fitted_law.host.gap_s_among_ranks: 1.099,
      fitted_law.host.eager_s_per_kernel: 0.9719, fitted_law.host.eager_s_per_latent_layer: 0.9504,
      fitted_law.host.eager_s_per_state_layer: 0.9535, device.kernel_launch_s: 0.9946,
      interconnect.intra_node.derate: 1.006, fitted_law.experts.floor_ratio: 0.9892,
      fitted_law.attention.floor_s: 1.013, fitted_law.latent_attention.floor_s: 1.015,
      fitted_law.sparse_attention.indexer_floor_s: 1.007}
  - when: {machine: rtx-pro-6000}
    ratios: {
      fitted_law.host.eager_s_per_kernel: 1.028, fitted_law.experts.floor_ratio: 0.9931}
  - when: {vendor: amd}
    ratios: {
      host.front_end_s_per_token: 1.061, fitted_law.host.gap_s_per_request: 0.9922,
      fitted_law.host.gap_s_per_draft: 0.9756, fitted_law.host.gap_s_per_drafting_request: 0.9785,
      fitted_law.host.gap_s_among_ranks: 1.182, fitted_law.host.request_delay_s: 1.221,
      fitted_law.host.eager_s_per_kernel: 1.134, fitted_law.host.eager_s_per_latent_layer: 0.8748,
      fitted_law.host.eager_s_per_state_layer: 0.9189, device.kernel_launch_s: 0.8576, device.memory.derate: 0.9852,
      interconnect.intra_node.link_latency_s: 1.039, interconnect.intra_node.derate: 1.618,
      fitted_law.product.floor_s: 0.7973, fitted_law.elementwise.memory_ratio: 0.4066,
      fitted_law.elementwise.cast_memory_ratio: 1.216, fitted_law.experts.floor_ratio: 1.02,
      fitted_law.experts.routing_ratio: 1.026, fitted_law.experts.load_variance_ratio: 0.9309,
      fitted_law.experts.block_fp8.floor_ratio: 1.357, fitted_law.experts.fp4.floor_ratio: 1.08,
      fitted_law.experts.weight_only_floor_ratio: 0.9459, fitted_law.experts.weight_only_fp4.floor_ratio: 0.935,
      fitted_law.attention.floor_s: 2.021, fitted_law.latent_attention.floor_s: 1.948,
      fitted_law.sparse_attention.indexer_floor_s: 1.532, fitted_law.state.floor_ratio: 1.042,
      fitted_law.state.prefill_ratio: 0.5161, fitted_law.state.memory_ratio: 1.5,
      fitted_law.all_reduce.ring_latency_s: 0.6648, fitted_law.all_reduce.quantized_bytes_ratio: 0.7605,
      fitted_law.exchange.high_throughput.latency_s: 1.373, fitted_law.product.fp8_compute_ratio: 0.8744,
      fitted_law.product.fp4_compute_ratio: 1.148, fitted_law.product.block_compute_ratio: 0.8937,
      fitted_law.experts.routing_skew: 1.165, fitted_law.experts.compute_ratio: 0.8409,
      fitted_law.experts.block_fp8.compute_ratio: 0.8847, fitted_law.experts.fp4.compute_ratio: 0.8965,
      fitted_law.experts.weight_only_compute_ratio: 0.9037, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9182,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.111,
      fitted_law.experts.dispatched_fp4.compute_ratio: 0.8035, fitted_law.attention.compute_ratio: 1.137,
      fitted_law.latent_attention.prefill_ratio: 0.9706, fitted_law.latent_attention.memory_ratio: 0.834,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.744, fitted_law.exchange.gather.derate: 0.8218,
      fitted_law.exchange.high_throughput.derate: 0.8521, fitted_law.product.quantized_memory_ratio: 0.9096,
      fitted_law.experts.memory_ratio: 0.9062, fitted_law.experts.block_fp8.memory_ratio: 0.987,
      fitted_law.experts.fp4.memory_ratio: 0.9431, fitted_law.experts.weight_only_memory_ratio: 0.9848,
      fitted_law.experts.weight_only_fp4.memory_ratio: 0.9825,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.917, fitted_law.attention.memory_ratio: 0.9485}
  - when: {vendor: nvidia}
    ratios: {
      host.front_end_s_per_token: 1.015, host.step_s: 1.019, fitted_law.host.gap_s: 0.9741,
      fitted_law.host.gap_s_per_request: 1.031, fitted_law.host.gap_s_per_draft: 1.05,
      fitted_law.host.gap_s_per_drafting_request: 1.044, fitted_law.host.gap_s_among_ranks: 0.8909,
      fitted_law.host.request_delay_s: 0.8191, fitted_law.host.handoff_delay_s: 1.059,
      fitted_law.host.eager_s_per_kernel: 0.8985, fitted_law.host.eager_s_per_expert_layer: 0.9169,
      fitted_law.host.eager_s_per_latent_layer: 1.174, fitted_law.host.eager_s_per_state_layer: 1.089}
  - when: {engine: atom, architecture: cdna4}
    ratios: {
      fitted_law.host.gap_s_per_draft: 1.076, fitted_law.host.gap_s_per_drafting_request: 1.134,
      fitted_law.host.gap_s_among_ranks: 0.9354, fitted_law.host.request_delay_s: 0.9893,
      fitted_law.host.eager_s_per_kernel: 0.9811, fitted_law.host.eager_s_per_latent_layer: 0.9521,
      fitted_law.host.eager_s_per_state_layer: 0.9642, device.kernel_launch_s: 1.123, device.memory.derate: 1.015,
      device.compute.derate: 1.014, interconnect.intra_node.link_latency_s: 1.1, interconnect.intra_node.derate: 0.7804,
      fitted_law.product.floor_s: 0.9871, fitted_law.elementwise.memory_ratio: 1.043,
      fitted_law.experts.floor_ratio: 0.991, fitted_law.experts.routing_ratio: 0.988,
      fitted_law.experts.block_fp8.floor_ratio: 0.9202, fitted_law.experts.fp4.floor_ratio: 1.104,
      fitted_law.attention.floor_s: 1.424, fitted_law.sparse_attention.indexer_floor_s: 1.564,
      fitted_law.state.floor_ratio: 0.7688, fitted_law.state.prefill_ratio: 1.187, fitted_law.state.memory_ratio: 1.209,
      fitted_law.product.fp8_compute_ratio: 1.11, fitted_law.product.fp4_compute_ratio: 1.037,
      fitted_law.product.block_compute_ratio: 1.071, fitted_law.experts.routing_skew: 0.9916,
      fitted_law.experts.compute_ratio: 0.9947, fitted_law.experts.block_fp8.compute_ratio: 1.054,
      fitted_law.experts.fp4.compute_ratio: 0.9288, fitted_law.attention.compute_ratio: 1.006,
      fitted_law.latent_attention.memory_ratio: 1.013, fitted_law.sparse_attention.prefill_memory_ratio: 1.052,
      fitted_law.exchange.gather.derate: 0.9165, fitted_law.product.quantized_memory_ratio: 1.012,
      fitted_law.experts.memory_ratio: 1.029, fitted_law.experts.block_fp8.memory_ratio: 1.035,
      fitted_law.experts.fp4.memory_ratio: 0.9946, fitted_law.attention.memory_ratio: 0.9674}
  - when: {engine: atom, architecture: cdna4}
    oldest: 2026-01
    newest: 2026-08
    ratios_per_month_of_age: {
      fitted_law.host.eager_s_per_kernel: 0.9965, device.kernel_launch_s: 1.008, device.memory.derate: 0.9993,
      interconnect.intra_node.link_latency_s: 1.003, interconnect.intra_node.derate: 0.9899,
      fitted_law.product.floor_s: 1.001, fitted_law.elementwise.memory_ratio: 0.9963,
      fitted_law.experts.floor_ratio: 1.002, fitted_law.experts.block_fp8.floor_ratio: 1.004,
      fitted_law.attention.floor_s: 1.003, fitted_law.latent_attention.floor_s: 1.005,
      fitted_law.sparse_attention.indexer_floor_s: 1.006, fitted_law.state.floor_ratio: 0.9969,
      fitted_law.experts.memory_ratio: 1.001, fitted_law.experts.block_fp8.memory_ratio: 0.9978,
      fitted_law.experts.fp4.memory_ratio: 1.003}
  - when: {engine: sglang, architecture: blackwell}
    ratios: {
      host.front_end_s_per_token: 1.167, fitted_law.host.gap_s: 1.057, fitted_law.host.gap_s_per_draft: 0.7334,
      fitted_law.host.gap_s_per_drafting_request: 1.017, fitted_law.host.gap_s_among_ranks: 0.6433,
      fitted_law.host.eager_s_per_kernel: 1.074, fitted_law.host.eager_s_per_latent_layer: 0.9287,
      fitted_law.host.eager_s_per_state_layer: 0.8678, device.kernel_launch_s: 0.9443, device.memory.derate: 0.9736,
      device.compute.derate: 1.07, interconnect.intra_node.link_latency_s: 1.027,
      interconnect.intra_node.derate: 0.9927, fitted_law.product.floor_s: 0.843,
      fitted_law.elementwise.memory_ratio: 1.09, fitted_law.experts.floor_ratio: 0.9234,
      fitted_law.experts.routing_ratio: 0.5056, fitted_law.experts.load_variance_ratio: 0.7171,
      fitted_law.experts.block_fp8.floor_ratio: 0.9062, fitted_law.experts.fp4.floor_ratio: 0.8241,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.02, fitted_law.experts.dispatched_fp4.floor_ratio: 0.7737,
      fitted_law.attention.floor_s: 1.545, fitted_law.latent_attention.floor_s: 0.9528,
      fitted_law.state.floor_ratio: 0.833, fitted_law.state.memory_ratio: 1.066,
      fitted_law.all_reduce.ring_latency_s: 1.313, fitted_law.exchange.low_latency.latency_s: 0.7678,
      fitted_law.product.fp8_compute_ratio: 1.129, fitted_law.product.fp4_compute_ratio: 1.148,
      fitted_law.product.block_compute_ratio: 0.935, fitted_law.experts.routing_skew: 0.7503,
      fitted_law.experts.compute_ratio: 1.048, fitted_law.experts.block_fp8.compute_ratio: 0.8898,
      fitted_law.experts.fp4.compute_ratio: 1.166, fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.299,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.247, fitted_law.attention.compute_ratio: 0.9565,
      fitted_law.latent_attention.compute_ratio: 1.144, fitted_law.latent_attention.prefill_ratio: 0.9664,
      fitted_law.latent_attention.memory_ratio: 0.8379, fitted_law.exchange.gather.derate: 1.018,
      fitted_law.exchange.low_latency.derate: 1.259, fitted_law.exchange.high_throughput.derate: 1.058,
      fitted_law.product.quantized_memory_ratio: 1.014}
  - when: {engine: sglang, architecture: blackwell}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_among_ranks: 0.9909, fitted_law.host.eager_s_per_kernel: 1.007,
      fitted_law.host.eager_s_per_latent_layer: 0.9975, fitted_law.host.eager_s_per_state_layer: 1.002,
      device.kernel_launch_s: 0.9968, device.memory.derate: 0.9993, device.compute.derate: 1.002,
      interconnect.intra_node.link_latency_s: 1.003, fitted_law.product.floor_s: 0.9994,
      fitted_law.experts.floor_ratio: 0.9951, fitted_law.experts.routing_ratio: 0.9809,
      fitted_law.experts.block_fp8.floor_ratio: 0.9904, fitted_law.attention.floor_s: 1.022,
      fitted_law.latent_attention.floor_s: 0.9968, fitted_law.state.floor_ratio: 1.008,
      fitted_law.exchange.low_latency.latency_s: 0.9949, fitted_law.product.fp8_compute_ratio: 1.003,
      fitted_law.product.fp4_compute_ratio: 1.004, fitted_law.product.block_compute_ratio: 0.9985,
      fitted_law.experts.routing_skew: 0.9935, fitted_law.experts.compute_ratio: 1.001,
      fitted_law.experts.block_fp8.compute_ratio: 0.9975, fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.005,
      fitted_law.latent_attention.memory_ratio: 0.997}
  - when: {engine: sglang, architecture: blackwell-rtx}
    ratios: {
      device.kernel_launch_s: 1.035, device.compute.derate: 1.019, fitted_law.experts.floor_ratio: 1.007,
      fitted_law.experts.block_fp8.floor_ratio: 1.008, fitted_law.attention.floor_s: 1.006,
      fitted_law.product.fp8_compute_ratio: 1.072, fitted_law.product.block_compute_ratio: 1.077,
      fitted_law.experts.routing_skew: 1.088, fitted_law.experts.compute_ratio: 1.049,
      fitted_law.experts.block_fp8.compute_ratio: 1.05}
  - when: {engine: sglang, architecture: cdna3}
    ratios: {
      fitted_law.host.eager_s_per_kernel: 1.236, device.kernel_launch_s: 1.097, device.memory.derate: 0.9943,
      device.compute.derate: 0.9845, interconnect.intra_node.link_latency_s: 0.9374, fitted_law.product.floor_s: 0.9457,
      fitted_law.elementwise.memory_ratio: 0.9485, fitted_law.experts.floor_ratio: 1.315,
      fitted_law.experts.block_fp8.floor_ratio: 1.051, fitted_law.attention.floor_s: 0.9462,
      fitted_law.latent_attention.floor_s: 0.8758, fitted_law.product.fp8_compute_ratio: 0.9534,
      fitted_law.product.block_compute_ratio: 0.9539, fitted_law.experts.routing_skew: 1.094,
      fitted_law.experts.compute_ratio: 0.9592, fitted_law.experts.block_fp8.compute_ratio: 0.9564,
      fitted_law.latent_attention.memory_ratio: 0.9861, fitted_law.experts.memory_ratio: 0.9802}
  - when: {engine: sglang, architecture: cdna3}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.eager_s_per_kernel: 0.9897, device.kernel_launch_s: 1.005, fitted_law.experts.floor_ratio: 1.011,
      fitted_law.experts.block_fp8.floor_ratio: 1.002, fitted_law.attention.floor_s: 0.9991,
      fitted_law.product.fp8_compute_ratio: 1.004, fitted_law.product.block_compute_ratio: 1.004,
      fitted_law.experts.routing_skew: 1.001, fitted_law.experts.compute_ratio: 1.002,
      fitted_law.experts.block_fp8.compute_ratio: 1.003, fitted_law.latent_attention.memory_ratio: 1.002}
  - when: {engine: sglang, architecture: cdna4}
    ratios: {
      fitted_law.host.gap_s_per_draft: 1.034, fitted_law.host.gap_s_per_drafting_request: 0.9031,
      fitted_law.host.gap_s_among_ranks: 1.558, fitted_law.host.eager_s_per_kernel: 0.9701,
      fitted_law.host.eager_s_per_latent_layer: 0.9538, device.kernel_launch_s: 0.8247, device.memory.derate: 0.9794,
      device.compute.derate: 0.9535, interconnect.intra_node.link_latency_s: 0.9106,
      interconnect.intra_node.derate: 1.038, fitted_law.product.floor_s: 0.9585,
      fitted_law.elementwise.memory_ratio: 0.9415, fitted_law.experts.floor_ratio: 0.7879,
      fitted_law.experts.routing_ratio: 0.9357, fitted_law.experts.load_variance_ratio: 0.9687,
      fitted_law.experts.block_fp8.floor_ratio: 1.184, fitted_law.latent_attention.floor_s: 1.389,
      fitted_law.all_reduce.ring_latency_s: 0.9755, fitted_law.exchange.high_throughput.latency_s: 1.151,
      fitted_law.product.fp8_compute_ratio: 0.8465, fitted_law.product.fp4_compute_ratio: 0.905,
      fitted_law.product.block_compute_ratio: 0.9312, fitted_law.experts.routing_skew: 1.103,
      fitted_law.experts.compute_ratio: 0.8878, fitted_law.experts.block_fp8.compute_ratio: 0.9395,
      fitted_law.experts.fp4.compute_ratio: 0.9055, fitted_law.experts.dispatched_block_fp8.compute_ratio: 1.048,
      fitted_law.experts.dispatched_fp4.compute_ratio: 0.9073, fitted_law.latent_attention.memory_ratio: 0.9236,
      fitted_law.exchange.high_throughput.derate: 0.9313}
  - when: {engine: sglang, architecture: cdna4}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_draft: 0.9891, fitted_law.host.gap_s_among_ranks: 1.011,
      fitted_law.host.eager_s_per_kernel: 0.9987, device.kernel_launch_s: 1.014, device.compute.derate: 0.9988,
      fitted_law.product.floor_s: 1.002, fitted_law.experts.floor_ratio: 1.001,
      fitted_law.experts.block_fp8.floor_ratio: 1.018, fitted_law.latent_attention.floor_s: 1.035,
      fitted_law.product.fp8_compute_ratio: 0.9972, fitted_law.product.fp4_compute_ratio: 0.9955,
      fitted_law.product.block_compute_ratio: 1.002, fitted_law.experts.routing_skew: 1.002,
      fitted_law.experts.compute_ratio: 0.998, fitted_law.experts.block_fp8.compute_ratio: 1.001,
      fitted_law.latent_attention.memory_ratio: 0.9973}
  - when: {engine: sglang, architecture: hopper}
    ratios: {
      fitted_law.host.gap_s_per_request: 1.235, fitted_law.host.gap_s_per_draft: 1.727,
      fitted_law.host.gap_s_among_ranks: 1.271, fitted_law.host.handoff_delay_s: 1.198,
      fitted_law.host.eager_s_per_kernel: 0.8637, fitted_law.host.eager_s_per_latent_layer: 1.46,
      fitted_law.host.eager_s_per_state_layer: 1.398, device.kernel_launch_s: 1.01, device.memory.derate: 1.063,
      device.compute.derate: 0.9684, interconnect.intra_node.link_latency_s: 1.005,
      interconnect.intra_node.derate: 1.061, interconnect.inter_node.link_latency_s: 1.256,
      fitted_law.product.floor_s: 0.9872, fitted_law.elementwise.memory_ratio: 0.8466,
      fitted_law.elementwise.cast_memory_ratio: 0.9201, fitted_law.experts.floor_ratio: 0.9422,
      fitted_law.experts.routing_ratio: 1.333, fitted_law.experts.block_fp8.floor_ratio: 1.039,
      fitted_law.attention.floor_s: 1.107, fitted_law.latent_attention.floor_s: 0.9221,
      fitted_law.sparse_attention.indexer_floor_s: 1.771, fitted_law.state.floor_ratio: 1.28,
      fitted_law.all_reduce.ring_latency_s: 1.034, fitted_law.all_reduce.quantized_bytes_ratio: 1.361,
      fitted_law.product.fp8_compute_ratio: 0.748, fitted_law.product.block_compute_ratio: 1.087,
      fitted_law.experts.routing_skew: 1.048, fitted_law.experts.compute_ratio: 1.406,
      fitted_law.experts.block_fp8.compute_ratio: 1.071, fitted_law.attention.compute_ratio: 0.9832,
      fitted_law.latent_attention.prefill_ratio: 1.041, fitted_law.latent_attention.memory_ratio: 1.149,
      fitted_law.sparse_attention.prefill_memory_ratio: 0.9637, fitted_law.product.quantized_memory_ratio: 0.9609,
      fitted_law.attention.memory_ratio: 0.9637}
  - when: {engine: sglang, architecture: hopper}
    oldest: 2025-08
    newest: 2026-06
    ratios_per_month_of_age: {
      fitted_law.host.gap_s_per_request: 1.009, fitted_law.host.gap_s_per_draft: 1.009,
      fitted_law.host.gap_s_among_ranks: 1.002, fitted_law.host.eager_s_per_kernel: 0.9778,
      fitted_law.host.eager_s_per_latent_layer: 1.009, fitted_law.host.eager_s_per_state_layer: 1.009,
      device.kernel_launch_s: 0.9963, device.memory.derate: 1.001, device.compute.derate: 0.999,
      interconnect.intra_node.link_latency_s: 0.9996, interconnect.intra_node.derate: 1.002,
      interconnect.inter_node.link_latency_s: 1.004, fitted_law.elementwise.memory_ratio: 0.9971,
      fitted_law.experts.floor_ratio: 0.998, fitted_law.experts.block_fp8.floor_ratio: 1.001,
      fitted_law.attention.floor_s: 0.9973, fitted_law.all_reduce.quantized_bytes_ratio: 1.007,
      fitted_law.product.fp8_compute_ratio: 0.9907, fitted_law.product.block_compute_ratio: 0.998,
      fitted_law.experts.routing_skew: 1.001, fitted_law.experts.compute_ratio: 1.008,
      fitted_law.attention.compute_ratio: 0.9996, fitted_law.attention.memory_ratio: 0.9984}
  - when: {engine: trtllm, architecture: blackwell}
    ratios: {
      host.front_end_s_per_token: 1.064, fitted_law.host.gap_s: 0.9664, fitted_law.host.gap_s_per_request: 0.7227,
      fitted_law.host.gap_s_per_draft: 0.826, fitted_law.host.gap_s_per_drafting_request: 0.9516,
      fitted_law.host.gap_s_among_ranks: 0.7686, fitted_law.host.stream_s_per_chunk: 0.9855,
      fitted_law.host.request_delay_s: 1.182, fitted_law.host.handoff_delay_s: 0.9572,
      fitted_law.host.eager_s_per_kernel: 0.7483, fitted_law.host.eager_s_per_expert_layer: 0.9291,
      fitted_law.host.eager_s_per_latent_layer: 0.9262, device.kernel_launch_s: 0.9188, device.compute.derate: 1.02,
      interconnect.intra_node.link_latency_s: 0.8288, interconnect.intra_node.derate: 0.8602,
      fitted_law.product.floor_s: 0.9026, fitted_law.elementwise.memory_ratio: 0.9162,
      fitted_law.elementwise.cast_memory_ratio: 0.8663, fitted_law.experts.floor_ratio: 0.9197,
      fitted_law.experts.routing_ratio: 1.057, fitted_law.experts.load_variance_ratio: 0.9698,
      fitted_law.experts.block_fp8.floor_ratio: 1.258, fitted_law.experts.fp4.floor_ratio: 0.8423,
      fitted_law.experts.weight_only_floor_ratio: 0.9327, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9316,
      fitted_law.experts.dispatched_block_fp8.floor_ratio: 1.205, fitted_law.experts.dispatched_fp4.floor_ratio: 0.8112,
      fitted_law.attention.floor_s: 1.008, fitted_law.latent_attention.floor_s: 0.8836,
      fitted_law.all_reduce.ring_latency_s: 1.16, fitted_law.exchange.gather.latency_s: 0.8861,
      fitted_law.exchange.one_sided.latency_s: 0.9645, fitted_law.product.fp8_compute_ratio: 0.9161,
      fitted_law.product.fp4_compute_ratio: 0.9594, fitted_law.product.block_compute_ratio: 0.9516,
      fitted_law.experts.routing_skew: 0.9575, fitted_law.experts.compute_ratio: 1.062,
      fitted_law.experts.block_fp8.compute_ratio: 0.9723, fitted_law.experts.fp4.compute_ratio: 1.034,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.913,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.102, fitted_law.latent_attention.compute_ratio: 1.126,
      fitted_law.latent_attention.prefill_ratio: 0.9306, fitted_law.latent_attention.memory_ratio: 1.1,
      fitted_law.exchange.gather.derate: 1.121, fitted_law.exchange.one_sided.derate: 1.106,
      fitted_law.product.quantized_memory_ratio: 0.9804, fitted_law.experts.memory_ratio: 1.009,
      fitted_law.experts.fp4.memory_ratio: 0.9631, fitted_law.experts.weight_only_memory_ratio: 1.021,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.021,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9271,
      fitted_law.experts.dispatched_fp4.memory_ratio: 0.9753, fitted_law.attention.memory_ratio: 0.8696}
  - when: {engine: trtllm, architecture: blackwell}
    oldest: 2025-07
    newest: 2026-05
    ratios_per_month_of_age: {
      fitted_law.host.gap_s: 0.9991, fitted_law.host.gap_s_per_request: 0.9887, fitted_law.host.gap_s_per_draft: 0.9953,
      fitted_law.host.gap_s_per_drafting_request: 0.9981, fitted_law.host.gap_s_among_ranks: 0.987,
      fitted_law.host.request_delay_s: 0.9995, fitted_law.host.handoff_delay_s: 0.9985,
      fitted_law.host.eager_s_per_kernel: 0.9684, fitted_law.host.eager_s_per_latent_layer: 0.9972,
      device.kernel_launch_s: 1.021, device.memory.derate: 0.999, device.compute.derate: 1.001,
      interconnect.intra_node.link_latency_s: 0.9991, interconnect.intra_node.derate: 0.9953,
      fitted_law.product.floor_s: 1.002, fitted_law.experts.floor_ratio: 1.005,
      fitted_law.experts.routing_ratio: 0.9983, fitted_law.experts.block_fp8.floor_ratio: 1.015,
      fitted_law.experts.fp4.floor_ratio: 0.9966, fitted_law.experts.weight_only_floor_ratio: 0.9971,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9971, fitted_law.attention.floor_s: 0.9989,
      fitted_law.latent_attention.floor_s: 1.001, fitted_law.exchange.one_sided.latency_s: 0.9956,
      fitted_law.product.fp8_compute_ratio: 0.9968, fitted_law.product.fp4_compute_ratio: 1.001,
      fitted_law.product.block_compute_ratio: 0.9957, fitted_law.experts.routing_skew: 0.994,
      fitted_law.experts.block_fp8.compute_ratio: 0.9968, fitted_law.experts.fp4.compute_ratio: 1.002,
      fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.9984,
      fitted_law.experts.dispatched_fp4.compute_ratio: 1.003, fitted_law.attention.compute_ratio: 1.002,
      fitted_law.latent_attention.compute_ratio: 1.003, fitted_law.exchange.one_sided.derate: 1.003,
      fitted_law.experts.memory_ratio: 0.9966, fitted_law.experts.block_fp8.memory_ratio: 0.9949,
      fitted_law.experts.weight_only_memory_ratio: 1.001, fitted_law.experts.weight_only_fp4.memory_ratio: 1.001,
      fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9984,
      fitted_law.experts.dispatched_fp4.memory_ratio: 1.001}
  - when: {engine: trtllm, architecture: blackwell-rtx}
    ratios: {
      fitted_law.host.eager_s_per_kernel: 1.121, device.memory.derate: 1.036, device.compute.derate: 1.049,
      interconnect.intra_node.derate: 1.15, fitted_law.product.fp8_compute_ratio: 1.074,
      fitted_law.product.fp4_compute_ratio: 1.076, fitted_law.attention.compute_ratio: 1.128,
      fitted_law.product.quantized_memory_ratio: 1.02, fitted_law.attention.memory_ratio: 1.09}
  - when: {engine: trtllm, architecture: hopper}
    ratios: {
      fitted_law.host.gap_s: 0.9942, fitted_law.host.gap_s_per_request: 1.442, fitted_law.host.gap_s_among_ranks: 1.253,
      fitted_law.host.eager_s_per_kernel: 1.179, fitted_law.host.eager_s_per_latent_layer: 1.152,
      device.kernel_launch_s: 1.079, device.memory.derate: 0.9689, device.compute.derate: 0.9776,
      interconnect.intra_node.link_latency_s: 0.9636, interconnect.intra_node.derate: 1.016,
      fitted_law.product.floor_s: 1.077, fitted_law.elementwise.memory_ratio: 1.102,
      fitted_law.elementwise.cast_memory_ratio: 1.051, fitted_law.experts.floor_ratio: 0.9019,
      fitted_law.experts.routing_ratio: 0.9481, fitted_law.experts.load_variance_ratio: 1.133,
      fitted_law.experts.block_fp8.floor_ratio: 0.8567, fitted_law.attention.floor_s: 0.914,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.8771, fitted_law.exchange.one_sided.latency_s: 1.07,
      fitted_law.product.fp8_compute_ratio: 1.075, fitted_law.product.block_compute_ratio: 1.059,
      fitted_law.experts.routing_skew: 1.155, fitted_law.experts.compute_ratio: 0.9603,
      fitted_law.experts.block_fp8.compute_ratio: 1.039, fitted_law.experts.dispatched_block_fp8.compute_ratio: 0.737,
      fitted_law.attention.compute_ratio: 1.007, fitted_law.latent_attention.compute_ratio: 0.8303,
      fitted_law.latent_attention.prefill_ratio: 0.9792, fitted_law.latent_attention.memory_ratio: 0.7482,
      fitted_law.exchange.one_sided.derate: 0.9547, fitted_law.product.quantized_memory_ratio: 0.9893,
      fitted_law.experts.memory_ratio: 0.967, fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9935,
      fitted_law.attention.memory_ratio: 1.029}
  - when: {engine: trtllm, architecture: hopper}
    oldest: 2025-07
    newest: 2026-05
    ratios_per_month_of_age: {
      fitted_law.host.gap_s: 0.9993, fitted_law.host.gap_s_per_request: 1.022,
      fitted_law.host.eager_s_per_kernel: 1.025, fitted_law.host.eager_s_per_latent_layer: 1.012,
      device.kernel_launch_s: 0.9965, device.compute.derate: 0.9988, interconnect.intra_node.link_latency_s: 0.9983,
      interconnect.intra_node.derate: 0.9975, fitted_law.product.floor_s: 1.001,
      fitted_law.elementwise.memory_ratio: 1.001, fitted_law.elementwise.cast_memory_ratio: 0.9975,
      fitted_law.experts.floor_ratio: 0.9934, fitted_law.experts.block_fp8.floor_ratio: 0.9923,
      fitted_law.attention.floor_s: 0.9966, fitted_law.all_reduce.quantized_bytes_ratio: 0.9976,
      fitted_law.product.fp8_compute_ratio: 0.9995, fitted_law.product.block_compute_ratio: 1.005,
      fitted_law.experts.routing_skew: 1.009, fitted_law.experts.compute_ratio: 1.004,
      fitted_law.experts.block_fp8.compute_ratio: 1.005, fitted_law.latent_attention.memory_ratio: 0.9941,
      fitted_law.product.quantized_memory_ratio: 0.999, fitted_law.experts.memory_ratio: 1.002,
      fitted_law.experts.block_fp8.memory_ratio: 1.002, fitted_law.experts.dispatched_block_fp8.memory_ratio: 0.9983}
  - when: {engine: vllm, architecture: ada}
    ratios: {
      fitted_law.experts.memory_ratio: 0.9733, fitted_law.experts.weight_only_memory_ratio: 0.9733}
  - when: {engine: vllm, architecture: ada}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      device.memory.derate: 0.9995, device.compute.derate: 1.001, fitted_law.experts.routing_skew: 1.001,
      fitted_law.product.quantized_memory_ratio: 1.003, fitted_law.experts.memory_ratio: 0.994,
      fitted_law.experts.weight_only_memory_ratio: 0.994, fitted_law.attention.memory_ratio: 0.998}
  - when: {engine: vllm, architecture: ampere}
    ratios: {
      device.compute.derate: 0.9876, fitted_law.experts.routing_skew: 1.042, fitted_law.experts.compute_ratio: 0.9503,
      fitted_law.experts.weight_only_compute_ratio: 0.965, fitted_law.experts.weight_only_fp4.compute_ratio: 0.9666,
      fitted_law.attention.compute_ratio: 0.9754}
  - when: {engine: vllm, architecture: ampere}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      device.memory.derate: 1.002, device.compute.derate: 0.9965, fitted_law.experts.routing_skew: 1.012,
      fitted_law.experts.compute_ratio: 0.9859, fitted_law.experts.weight_only_compute_ratio: 0.9902,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9906, fitted_law.attention.compute_ratio: 0.9931}
  - when: {engine: vllm, architecture: blackwell}
    ratios: {
      host.front_end_s_per_token: 0.9255, fitted_law.host.gap_s: 1.027, fitted_law.host.gap_s_per_request: 1.273,
      fitted_law.host.request_delay_s: 0.9045, fitted_law.host.eager_s_per_kernel: 0.9122,
      device.kernel_launch_s: 0.9824, device.compute.derate: 1.011, interconnect.intra_node.derate: 0.9639,
      fitted_law.product.floor_s: 0.9568, fitted_law.experts.floor_ratio: 1.15,
      fitted_law.experts.block_fp8.floor_ratio: 1.057, fitted_law.experts.fp4.floor_ratio: 1.06,
      fitted_law.experts.weight_only_floor_ratio: 0.991, fitted_law.experts.weight_only_fp4.floor_ratio: 1.016,
      fitted_law.attention.floor_s: 1.135, fitted_law.all_reduce.quantized_bytes_ratio: 1.049,
      fitted_law.product.fp8_compute_ratio: 0.9913, fitted_law.experts.routing_skew: 1.021,
      fitted_law.experts.compute_ratio: 1.033, fitted_law.experts.weight_only_compute_ratio: 1.037,
      fitted_law.experts.memory_ratio: 1.02, fitted_law.experts.block_fp8.memory_ratio: 1.005,
      fitted_law.experts.fp4.memory_ratio: 1.009, fitted_law.experts.weight_only_memory_ratio: 1.015,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.008, fitted_law.attention.memory_ratio: 0.9817}
  - when: {engine: vllm, architecture: blackwell}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 0.9932, fitted_law.host.gap_s_per_request: 1.001,
      fitted_law.host.request_delay_s: 0.9833, fitted_law.host.eager_s_per_kernel: 0.9734,
      device.kernel_launch_s: 0.9843, device.memory.derate: 0.9996, device.compute.derate: 1.001,
      interconnect.intra_node.link_latency_s: 0.9854, interconnect.intra_node.derate: 0.9921,
      fitted_law.product.floor_s: 0.9911, fitted_law.elementwise.memory_ratio: 0.998,
      fitted_law.experts.floor_ratio: 1.018, fitted_law.experts.block_fp8.floor_ratio: 1.01,
      fitted_law.experts.fp4.floor_ratio: 1.006, fitted_law.experts.weight_only_floor_ratio: 0.9959,
      fitted_law.attention.floor_s: 1.008, fitted_law.all_reduce.quantized_bytes_ratio: 1.015,
      fitted_law.product.fp8_compute_ratio: 0.9959, fitted_law.experts.routing_skew: 1.002,
      fitted_law.experts.compute_ratio: 1.005, fitted_law.experts.weight_only_compute_ratio: 1.008,
      fitted_law.experts.weight_only_fp4.compute_ratio: 1.005, fitted_law.product.quantized_memory_ratio: 0.9986,
      fitted_law.experts.memory_ratio: 1.002, fitted_law.experts.fp4.memory_ratio: 1.001,
      fitted_law.experts.weight_only_memory_ratio: 1.003, fitted_law.experts.weight_only_fp4.memory_ratio: 1.002,
      fitted_law.attention.memory_ratio: 0.9969}
  - when: {engine: vllm, architecture: blackwell-rtx}
    ratios: {
      device.kernel_launch_s: 1.064, device.memory.derate: 0.9582, device.compute.derate: 0.868,
      interconnect.intra_node.link_latency_s: 1.333, interconnect.intra_node.derate: 0.8039,
      fitted_law.product.floor_s: 1.084, fitted_law.experts.floor_ratio: 0.8187,
      fitted_law.experts.block_fp8.floor_ratio: 0.8471, fitted_law.experts.weight_only_floor_ratio: 0.8429,
      fitted_law.attention.floor_s: 1.103, fitted_law.product.fp8_compute_ratio: 0.839,
      fitted_law.product.block_compute_ratio: 0.7947, fitted_law.experts.routing_skew: 1.059,
      fitted_law.experts.compute_ratio: 1.036, fitted_law.experts.block_fp8.compute_ratio: 0.8336,
      fitted_law.experts.weight_only_compute_ratio: 1.223, fitted_law.experts.memory_ratio: 0.9878,
      fitted_law.experts.weight_only_memory_ratio: 0.9916}
  - when: {engine: vllm, architecture: blackwell-rtx}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      device.kernel_launch_s: 0.997, device.compute.derate: 0.9981, interconnect.intra_node.derate: 1.001,
      fitted_law.experts.floor_ratio: 0.9918, fitted_law.experts.block_fp8.floor_ratio: 0.9946,
      fitted_law.experts.weight_only_floor_ratio: 0.9929, fitted_law.product.fp8_compute_ratio: 0.9973,
      fitted_law.product.block_compute_ratio: 0.9954, fitted_law.experts.compute_ratio: 1.006,
      fitted_law.experts.weight_only_compute_ratio: 1.009, fitted_law.attention.memory_ratio: 1.002}
  - when: {engine: vllm, architecture: cdna3}
    ratios: {
      host.front_end_s_per_token: 1.132, fitted_law.host.gap_s_per_request: 1.043,
      fitted_law.host.eager_s_per_kernel: 1.203, device.kernel_launch_s: 0.994, device.memory.derate: 0.978,
      interconnect.intra_node.link_latency_s: 0.985, interconnect.intra_node.derate: 1.006,
      fitted_law.elementwise.memory_ratio: 0.8084, fitted_law.experts.floor_ratio: 1.046,
      fitted_law.experts.weight_only_floor_ratio: 1.017, fitted_law.experts.weight_only_fp4.floor_ratio: 1.016,
      fitted_law.attention.floor_s: 1.006, fitted_law.all_reduce.quantized_bytes_ratio: 0.9331,
      fitted_law.product.fp8_compute_ratio: 0.9784, fitted_law.experts.routing_skew: 0.9393,
      fitted_law.experts.compute_ratio: 0.9876, fitted_law.experts.weight_only_compute_ratio: 0.9539,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9604, fitted_law.product.quantized_memory_ratio: 0.9599,
      fitted_law.experts.memory_ratio: 0.9684, fitted_law.experts.weight_only_memory_ratio: 0.9679,
      fitted_law.experts.weight_only_fp4.memory_ratio: 0.9678, fitted_law.attention.memory_ratio: 1.018}
  - when: {engine: vllm, architecture: cdna3}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.01, fitted_law.host.gap_s_per_request: 1.004,
      fitted_law.host.eager_s_per_kernel: 1.016, device.memory.derate: 0.999,
      interconnect.intra_node.link_latency_s: 0.9993, fitted_law.elementwise.memory_ratio: 0.9901,
      fitted_law.experts.floor_ratio: 1.002, fitted_law.experts.weight_only_floor_ratio: 1.001,
      fitted_law.experts.weight_only_fp4.floor_ratio: 1.001, fitted_law.all_reduce.quantized_bytes_ratio: 0.9968,
      fitted_law.product.fp8_compute_ratio: 0.999, fitted_law.experts.routing_skew: 0.9971,
      fitted_law.experts.compute_ratio: 0.9994, fitted_law.experts.weight_only_compute_ratio: 0.9978,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9981, fitted_law.product.quantized_memory_ratio: 0.9981,
      fitted_law.experts.memory_ratio: 0.9985, fitted_law.experts.weight_only_memory_ratio: 0.9985,
      fitted_law.experts.weight_only_fp4.memory_ratio: 0.9985, fitted_law.attention.memory_ratio: 1.001}
  - when: {engine: vllm, architecture: cdna4}
    ratios: {
      host.front_end_s_per_token: 0.9948, fitted_law.host.gap_s_per_request: 1.08,
      fitted_law.host.request_delay_s: 1.205, fitted_law.host.eager_s_per_kernel: 0.9375,
      device.kernel_launch_s: 0.9252, device.memory.derate: 1.027, device.compute.derate: 1.054,
      interconnect.intra_node.link_latency_s: 1.099, interconnect.intra_node.derate: 1.483,
      fitted_law.product.floor_s: 1.014, fitted_law.elementwise.memory_ratio: 0.8901,
      fitted_law.experts.floor_ratio: 0.9393, fitted_law.experts.fp4.floor_ratio: 0.9824,
      fitted_law.experts.weight_only_floor_ratio: 0.9595, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9549,
      fitted_law.attention.floor_s: 1.009, fitted_law.latent_attention.floor_s: 1.107,
      fitted_law.sparse_attention.indexer_floor_s: 0.7729, fitted_law.state.floor_ratio: 1.325,
      fitted_law.state.prefill_ratio: 0.628, fitted_law.state.memory_ratio: 0.9901,
      fitted_law.all_reduce.ring_latency_s: 0.9531, fitted_law.all_reduce.quantized_bytes_ratio: 0.9489,
      fitted_law.product.fp8_compute_ratio: 1.075, fitted_law.experts.routing_skew: 0.9528,
      fitted_law.experts.compute_ratio: 1.107, fitted_law.sparse_attention.prefill_memory_ratio: 1.217,
      fitted_law.product.quantized_memory_ratio: 0.9847, fitted_law.experts.memory_ratio: 1.024,
      fitted_law.experts.fp4.memory_ratio: 0.9797, fitted_law.experts.weight_only_memory_ratio: 1.026,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.025, fitted_law.attention.memory_ratio: 0.994}
  - when: {engine: vllm, architecture: cdna4}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      host.front_end_s_per_token: 1.001, fitted_law.host.gap_s_per_request: 0.9928,
      fitted_law.host.request_delay_s: 1.018, fitted_law.host.eager_s_per_kernel: 1.025, device.kernel_launch_s: 1.004,
      interconnect.intra_node.link_latency_s: 1.007, interconnect.intra_node.derate: 0.9992,
      fitted_law.product.floor_s: 1.001, fitted_law.elementwise.memory_ratio: 0.9919,
      fitted_law.experts.floor_ratio: 0.9978, fitted_law.experts.weight_only_floor_ratio: 0.9981,
      fitted_law.experts.weight_only_fp4.floor_ratio: 0.9978, fitted_law.attention.floor_s: 1.006,
      fitted_law.all_reduce.quantized_bytes_ratio: 0.9975, fitted_law.product.fp8_compute_ratio: 0.9976,
      fitted_law.experts.routing_skew: 0.9995, fitted_law.product.quantized_memory_ratio: 0.9992,
      fitted_law.experts.memory_ratio: 1.001, fitted_law.experts.weight_only_memory_ratio: 1.001,
      fitted_law.experts.weight_only_fp4.memory_ratio: 1.001, fitted_law.attention.memory_ratio: 1.001}
  - when: {engine: vllm, architecture: hopper}
    ratios: {
      host.front_end_s_per_token: 0.9508, host.step_s: 1.229, fitted_law.host.gap_s_per_request: 0.9185,
      fitted_law.host.stream_s_per_chunk: 1.152, fitted_law.host.request_delay_s: 0.7868,
      fitted_law.host.eager_s_per_kernel: 0.9442, device.kernel_launch_s: 0.9866, device.compute.derate: 1.006,
      interconnect.intra_node.link_latency_s: 0.97, interconnect.intra_node.derate: 1.052,
      fitted_law.elementwise.memory_ratio: 1.072, fitted_law.experts.floor_ratio: 0.9735,
      fitted_law.experts.routing_ratio: 1.023, fitted_law.experts.block_fp8.floor_ratio: 0.9811,
      fitted_law.experts.weight_only_floor_ratio: 0.9051, fitted_law.experts.weight_only_fp4.floor_ratio: 0.932,
      fitted_law.attention.floor_s: 0.9573, fitted_law.product.fp8_compute_ratio: 0.9922,
      fitted_law.product.block_compute_ratio: 0.988, fitted_law.experts.compute_ratio: 0.9573,
      fitted_law.experts.block_fp8.compute_ratio: 0.9928, fitted_law.experts.weight_only_compute_ratio: 0.9871,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9754, fitted_law.attention.compute_ratio: 0.9846,
      fitted_law.product.quantized_memory_ratio: 1.007, fitted_law.experts.block_fp8.memory_ratio: 0.9921,
      fitted_law.experts.weight_only_memory_ratio: 1.03, fitted_law.experts.weight_only_fp4.memory_ratio: 1.013,
      fitted_law.attention.memory_ratio: 0.9684}
  - when: {engine: vllm, architecture: hopper}
    oldest: 2025-08
    newest: 2026-08
    ratios_per_month_of_age: {
      host.step_s: 1.018, fitted_law.host.gap_s_per_request: 1.011, fitted_law.host.stream_s_per_chunk: 1.008,
      fitted_law.host.request_delay_s: 0.9756, fitted_law.host.eager_s_per_kernel: 0.9941,
      device.kernel_launch_s: 1.029, device.memory.derate: 0.9989, device.compute.derate: 1.002,
      interconnect.intra_node.link_latency_s: 0.9988, interconnect.intra_node.derate: 1.012,
      fitted_law.elementwise.memory_ratio: 1.017, fitted_law.experts.floor_ratio: 1.022,
      fitted_law.experts.routing_ratio: 1.009, fitted_law.experts.block_fp8.floor_ratio: 1.002,
      fitted_law.experts.weight_only_floor_ratio: 0.9895, fitted_law.experts.weight_only_fp4.floor_ratio: 0.9971,
      fitted_law.attention.floor_s: 0.9995, fitted_law.all_reduce.quantized_bytes_ratio: 0.984,
      fitted_law.product.fp8_compute_ratio: 1.003, fitted_law.product.block_compute_ratio: 0.9967,
      fitted_law.experts.routing_skew: 0.996, fitted_law.experts.compute_ratio: 0.9913,
      fitted_law.experts.block_fp8.compute_ratio: 0.9977, fitted_law.experts.weight_only_compute_ratio: 0.9972,
      fitted_law.experts.weight_only_fp4.compute_ratio: 0.9963, fitted_law.attention.compute_ratio: 0.9968,
      fitted_law.sparse_attention.prefill_memory_ratio: 1.002, fitted_law.product.quantized_memory_ratio: 1.003,
      fitted_law.experts.memory_ratio: 0.9968, fitted_law.experts.block_fp8.memory_ratio: 0.9975,
      fitted_law.experts.weight_only_memory_ratio: 1.004, fitted_law.experts.weight_only_fp4.memory_ratio: 1.001,
      fitted_law.attention.memory_ratio: 0.9928}
