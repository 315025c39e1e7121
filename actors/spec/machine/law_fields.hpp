#pragma once

#include <span>

#include "base/fields.hpp"

namespace orrery {

/// The `fitted_law:` section of a machine spec: how real kernels and hosts differ from plain
/// rooflines. Each is a time or a share of a peak, so it carries over to a similar GPU.
/// With the values given here, it is the analytic law.
struct LawCoefficients {
  /// The largest steps that were measured. With none, every step is extrapolated.
  double max_step_tokens = 0;
  double max_requests = 0;
  double max_context_tokens = 0;

  double product_floor_s = 0;
  double product_serial_share = 0.25;
  double product_quantized_memory_ratio = 1;
  double product_fp8_compute_ratio = 1;
  double product_fp4_compute_ratio = 1;
  double product_block_compute_ratio = 1;

  double elementwise_floor_s = 0;
  double elementwise_memory_ratio = 1;
  double cast_memory_ratio = 1;

  double experts_floor_s = 0;
  double experts_serial_share = 0.25;
  double experts_padding_columns = 0;
  double experts_routing_skew = 0;
  double experts_weight_only_routing_ratio = 1;
  double experts_memory_ratio = 1;
  double experts_compute_ratio = 1;
  double experts_quantized_memory_ratio = 1;
  double experts_quantized_compute_ratio = 1;
  double experts_weight_only_memory_ratio = 1;
  double experts_weight_only_compute_ratio = 1;
  double experts_weight_only_floor_ratio = 1;
  double experts_weight_only_serial_ratio = 1;
  double experts_quantized_floor_ratio = 1;
  double experts_quantized_routing_ratio = 1;
  double experts_floor_ratio = 1;
  double experts_routing_ratio = 1;
  double experts_ramp_experts = 0;
  double experts_load_variance_ratio = 1;
  double experts_balanced_variance_ratio = 0.2;

  double block_experts_memory_ratio = 1;
  double block_experts_compute_ratio = 1;
  double block_experts_floor_ratio = 1;
  double block_experts_routing_ratio = 1;
  double fp4_experts_memory_ratio = 1;
  double fp4_experts_compute_ratio = 1;
  double fp4_experts_floor_ratio = 1;
  double fp4_experts_routing_ratio = 1;
  double widened_fp4_memory_ratio = 1;
  double widened_fp4_compute_ratio = 1;
  double widened_fp4_floor_ratio = 1;
  double widened_fp4_routing_ratio = 1;
  double dispatched_block_memory_ratio = 1;
  double dispatched_block_compute_ratio = 1;
  double dispatched_block_floor_ratio = 1;
  double dispatched_block_serial_ratio = 1;
  double dispatched_fp4_memory_ratio = 1;
  double dispatched_fp4_compute_ratio = 1;
  double dispatched_fp4_floor_ratio = 1;
  double dispatched_fp4_serial_ratio = 1;

  double attention_floor_s = 0;
  double attention_memory_ratio = 1;
  double attention_compute_ratio = 1;
  double attention_fp8_memory_ratio = 1;
  double attention_fp8_compute_ratio = 1;
  double attention_softmax_columns = 0;
  double attention_tile_tokens = 0;
  double attention_s_per_kv_head = 0;
  double attention_s_per_context_token = 0;

  double latent_floor_s = 0;
  double latent_memory_ratio = 1;
  double latent_s_per_context_token = 0;
  double latent_s_per_head = 0;
  double latent_serial_share = 0;
  double latent_compute_ratio = 1;
  double latent_fp8_memory_ratio = 1;
  double latent_fp8_compute_ratio = 1;
  double latent_prefill_ratio = 1;
  double latent_fp8_prefill_ratio = 1;

  double sparse_memory_ratio = 1;
  double sparse_fp8_gain = 1;
  double sparse_prefill_memory_ratio = 1;
  double sparse_compute_ratio = 1;
  double indexer_floor_s = 0;
  double indexer_memory_ratio = 1;
  double indexer_compute_ratio = 1;
  double indexer_s_per_score = 0;

  double state_floor_ratio = 1;
  double state_memory_ratio = 1;
  double state_prefill_ratio = 1;

  double ring_latency_s = 0;
  double pair_latency_ratio = 1;
  double pair_bandwidth_ratio = 1;
  double quantized_bytes_ratio = 1;

  /// A latency or derate of zero stands for that of the link.
  double gather_s = 0;
  double gather_derate = 0;
  double gather_s_per_rank = 0;
  double low_latency_s = 0;
  double low_latency_derate = 0;
  double low_latency_far_s = 0;
  double low_latency_far_derate = 0;
  double high_throughput_s = 0;
  double high_throughput_derate = 0;
  double high_throughput_far_s = 0;
  double high_throughput_far_derate = 0;
  double one_sided_s = 0;
  double one_sided_derate = 0;
  double two_sided_s = 0;
  double two_sided_derate = 0;
  double kv_transfer_s_per_layer = 0;
  double kv_transfer_derate = 0;

  double gap_s = 0;
  double gap_s_per_request = 0;
  double gap_s_per_draft = 0;
  double gap_s_per_drafting_request = 0;
  double gap_s_among_ranks = 0;
  double stream_s_per_chunk = 0;
  double request_delay_s = 0;
  double handoff_delay_s = 0;
  double eager_s_per_kernel = 0;
  double eager_s_per_cast = 0;
  double eager_s_per_expert_layer = 0;
  double eager_s_per_latent_layer = 0;
  double eager_s_per_state_layer = 0;

  bool operator==(const LawCoefficients&) const = default;
};

/// One field of the section. The key's name is its dotted path in the spec.
struct LawField {
  Key key;
  double LawCoefficients::*member;
};

/// Every field, in the order of a spec file.
std::span<const LawField> law_fields();

}  // namespace orrery
