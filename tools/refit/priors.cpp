#include "tools/refit/priors.hpp"

#include <array>

namespace orrery::refit {
namespace {

using enum Stage;

constexpr auto prior_table = std::to_array<Prior>({
    {products, "device.kernel_launch_s", 2.2e-6, 0.05},
    {products, "device.memory.derate", 0.85, 0.3},
    {products, "device.compute.derate", 0.7, 0.5},
    {products, "fitted_law.product.floor_s", 2e-6, 0.7},
    {products, "fitted_law.product.serial_share", 0.2, 0.7},
    {products, "fitted_law.product.quantized_memory_ratio", 1, 0.3},
    {products, "fitted_law.product.fp8_compute_ratio", 1, 0.3},
    {products, "fitted_law.product.fp4_compute_ratio", 0.9, 0.3},
    {products, "fitted_law.product.block_compute_ratio", 0.9, 0.5},
    {products, "fitted_law.product.s_per_input", 2e-10, 1.5},
    {products, "fitted_law.elementwise.cast_memory_ratio", 0.5, 0.7},
    {products, "fitted_law.elementwise.block_cast_memory_ratio", 1.5, 1},

    {elementwise, "fitted_law.elementwise.floor_s", 0.4e-6, 0.7},
    {elementwise, "fitted_law.elementwise.memory_ratio", 0.85, 0.2},

    {experts, "fitted_law.experts.floor_s", 8e-6, 0.7},
    {experts, "fitted_law.experts.serial_share", 0.4, 0.7},
    {experts, "fitted_law.experts.padding_columns", 50, 0.7},
    {experts, "fitted_law.experts.routing_skew", 0.45, 0.3},
    {experts, "fitted_law.experts.weight_only_routing_ratio", 0.6, 0.7},
    {experts, "fitted_law.experts.memory_ratio", 1, 0.3},
    {experts, "fitted_law.experts.compute_ratio", 0.7, 0.5},
    {experts, "fitted_law.experts.quantized_memory_ratio", 1, 0.3},
    {experts, "fitted_law.experts.quantized_compute_ratio", 0.8, 0.5},
    {experts, "fitted_law.experts.weight_only_memory_ratio", 0.9, 0.5},
    {experts, "fitted_law.experts.weight_only_compute_ratio", 0.8, 0.5},
    {experts, "fitted_law.experts.weight_only_floor_ratio", 1.5, 1},
    {experts, "fitted_law.experts.routing_ratio", 1, 0.7},
    {experts, "fitted_law.experts.load_variance_ratio", 2, 0.5},
    {experts, "fitted_law.experts.balanced_variance_ratio", 0.2, 1},
    {experts, "fitted_law.experts.block_fp8.memory_ratio", 1, 0.5},
    {experts, "fitted_law.experts.block_fp8.compute_ratio", 1, 0.7},
    {experts, "fitted_law.experts.block_fp8.floor_ratio", 1, 1},
    {experts, "fitted_law.experts.block_fp8.routing_ratio", 1, 1},
    {experts, "fitted_law.experts.fp4.memory_ratio", 1, 0.5},
    {experts, "fitted_law.experts.fp4.compute_ratio", 1, 0.7},
    {experts, "fitted_law.experts.fp4.floor_ratio", 1, 1},
    {experts, "fitted_law.experts.fp4.routing_ratio", 1, 1},
    {experts, "fitted_law.experts.weight_only_fp4.memory_ratio", 1, 0.5},
    {experts, "fitted_law.experts.weight_only_fp4.compute_ratio", 1, 0.7},
    {experts, "fitted_law.experts.weight_only_fp4.floor_ratio", 1, 1},
    {experts, "fitted_law.experts.weight_only_fp4.routing_ratio", 1, 1},
    {experts, "fitted_law.experts.dispatched_block_fp8.memory_ratio", 1, 0.5},
    {experts, "fitted_law.experts.dispatched_block_fp8.compute_ratio", 1, 0.7},
    {experts, "fitted_law.experts.dispatched_block_fp8.floor_ratio", 1, 1},
    {experts, "fitted_law.experts.dispatched_block_fp8.serial_ratio", 1, 1.5},
    {experts, "fitted_law.experts.dispatched_fp4.memory_ratio", 1, 0.5},
    {experts, "fitted_law.experts.dispatched_fp4.compute_ratio", 1, 0.7},
    {experts, "fitted_law.experts.dispatched_fp4.floor_ratio", 1, 1},
    {experts, "fitted_law.experts.dispatched_fp4.serial_ratio", 1, 1.5},

    {attention, "fitted_law.attention.floor_s", 8e-6, 0.7},
    {attention, "fitted_law.attention.memory_ratio", 1, 0.3},
    {attention, "fitted_law.attention.compute_ratio", 1, 0.5},
    {attention, "fitted_law.attention.fp8_memory_ratio", 0.85, 0.3},
    {attention, "fitted_law.attention.fp8_compute_ratio", 1.1, 0.3},
    {attention, "fitted_law.attention.softmax_columns", 100, 0.7},
    {attention, "fitted_law.attention.s_per_kv_head", 2e-8, 1},
    {attention, "fitted_law.attention.s_per_context_token", 1e-10, 1},
    {attention, "fitted_law.attention.tile_tokens", 400, 0.7},
    {attention, "fitted_law.latent_attention.floor_s", 11e-6, 0.1},
    {attention, "fitted_law.latent_attention.memory_ratio", 0.9, 0.7},
    {attention, "fitted_law.latent_attention.s_per_context_token", 1e-10, 0.3},
    {attention, "fitted_law.latent_attention.s_per_head", 3e-10, 1},
    {attention, "fitted_law.latent_attention.serial_share", 0.15, 0.7},
    {attention, "fitted_law.latent_attention.compute_ratio", 0.8, 0.5},
    {attention, "fitted_law.latent_attention.fp8_memory_ratio", 1, 0.3},
    {attention, "fitted_law.latent_attention.fp8_compute_ratio", 1.5, 0.5},
    {attention, "fitted_law.latent_attention.prefill_ratio", 1, 0.5},
    {attention, "fitted_law.latent_attention.fp8_prefill_ratio", 1.1, 0.3},
    {attention, "fitted_law.sparse_attention.memory_ratio", 0.8, 0.7},
    {attention, "fitted_law.sparse_attention.fp8_gain", 1.3, 0.4},
    {attention, "fitted_law.sparse_attention.prefill_memory_ratio", 1, 0.7},
    {attention, "fitted_law.sparse_attention.compute_ratio", 0.7, 0.5},
    {attention, "fitted_law.sparse_attention.indexer_floor_s", 6e-06, 0},
    {attention, "fitted_law.sparse_attention.indexer_memory_ratio", 0.8, 0.7},
    {attention, "fitted_law.sparse_attention.indexer_compute_ratio", 1.3, 0.5},
    {attention, "fitted_law.sparse_attention.indexer_s_per_score", 4e-12, 1},
    {all_reduce, "interconnect.intra_node.link_latency_s", 6e-6, 1},
    {all_reduce, "interconnect.intra_node.derate", 0.6, 1.5},
    {all_reduce, "fitted_law.all_reduce.ring_latency_s", 6e-6, 1},
    {all_reduce, "fitted_law.all_reduce.pair_latency_ratio", 0.9, 0.7},
    {all_reduce, "fitted_law.all_reduce.pair_bandwidth_ratio", 1, 1},

    {exchange, "fitted_law.exchange.gather.latency_s", 15e-6, 1},
    {exchange, "fitted_law.exchange.gather.derate", 0.6, 1.5},
    {exchange, "fitted_law.exchange.gather.s_per_rank", 2e-6, 1.5},
    {exchange, "fitted_law.exchange.low_latency.latency_s", 30e-6, 1},
    {exchange, "fitted_law.exchange.low_latency.derate", 0.6, 1},
    {exchange, "fitted_law.exchange.low_latency.far_latency_s", 15e-6, 1},
    {exchange, "fitted_law.exchange.low_latency.far_derate", 0.85, 0.5},
    {exchange, "fitted_law.exchange.high_throughput.latency_s", 60e-6, 1},
    {exchange, "fitted_law.exchange.high_throughput.derate", 0.6, 1},
    {exchange, "fitted_law.exchange.high_throughput.far_latency_s", 60e-6, 1},
    {exchange, "fitted_law.exchange.high_throughput.far_derate", 0.85, 0.5},
    {exchange, "fitted_law.exchange.one_sided.latency_s", 40e-6, 1},
    {exchange, "fitted_law.exchange.one_sided.derate", 0.6, 1},
    {exchange, "fitted_law.exchange.two_sided.latency_s", 40e-6, 1},
    {exchange, "fitted_law.exchange.two_sided.derate", 0.6, 1},

    {kv_transfer, "fitted_law.kv_transfer.s_per_layer", 15e-6, 1},
    {kv_transfer, "fitted_law.kv_transfer.derate", 0.8, 0.5},
});

}  // namespace

std::span<const Prior> priors() {
  return prior_table;
}

}  // namespace orrery::refit
