#include "spec/machine/law_fields.hpp"

#include <array>

namespace orrery {
namespace {

using Law = LawCoefficients;

constexpr Key law_count(std::string_view path, std::string_view help) {
  return {path, Key::Type::integer, help, 0, 0x1p40};
}
constexpr Key law_time(std::string_view path, std::string_view help) {
  return {path, Key::Type::number, help, 0, 1};
}
constexpr Key law_share(std::string_view path, std::string_view help) {
  return {path, Key::Type::number, help, 0, 1};
}
constexpr Key law_ratio(std::string_view path, std::string_view help) {
  return {path, Key::Type::number, help, 0.01, 100};
}
constexpr Key law_columns(std::string_view path, std::string_view help) {
  return {path, Key::Type::number, help, 0, 4096};
}

constexpr auto law_field_table = std::to_array<LawField>({
    {law_count("fitted_law.range.max_step_tokens", "the most tokens in a measured step"),
     &Law::max_step_tokens},
    {law_count("fitted_law.range.max_requests", "the most requests in a measured step"),
     &Law::max_requests},
    {law_count("fitted_law.range.max_context_tokens", "the longest measured context"),
     &Law::max_context_tokens},

    {law_time("fitted_law.product.floor_s", "seconds for a matrix product beyond its launch"),
     &Law::product_floor_s},
    {law_share("fitted_law.product.serial_share",
               "the share of the shorter of reading and computing that the longer does not hide"),
     &Law::product_serial_share},
    {law_ratio("fitted_law.product.quantized_memory_ratio",
               "bandwidth with quantised weights, over that with 16-bit ones"),
     &Law::product_quantized_memory_ratio},
    {law_ratio("fitted_law.product.fp8_compute_ratio", "8-bit efficiency, over that of BF16"),
     &Law::product_fp8_compute_ratio},
    {law_ratio("fitted_law.product.fp4_compute_ratio", "FP4 efficiency, over that of FP8"),
     &Law::product_fp4_compute_ratio},

    {law_time("fitted_law.elementwise.floor_s", "seconds for a small kernel beyond its launch"),
     &Law::elementwise_floor_s},
    {law_ratio("fitted_law.elementwise.memory_ratio", "its bandwidth, over that of a product"),
     &Law::elementwise_memory_ratio},
    {law_ratio("fitted_law.elementwise.cast_memory_ratio", "the same for quantising activations"),
     &Law::cast_memory_ratio},

    {law_time("fitted_law.experts.floor_s", "seconds for a layer of experts beyond its launches"),
     &Law::experts_floor_s},
    {law_share("fitted_law.experts.serial_share", "as for a product"), &Law::experts_serial_share},
    {law_columns("fitted_law.experts.padding_columns", "what tiles add to an expert's width"),
     &Law::experts_padding_columns},
    {law_share("fitted_law.experts.routing_skew",
               "how much more than the mean the busier half of the experts is chosen"),
     &Law::experts_routing_skew},
    {law_ratio("fitted_law.experts.weight_only_routing_ratio",
               "bandwidth in moving tokens to widened experts and back, over that of a product"),
     &Law::experts_weight_only_routing_ratio},
    {law_ratio("fitted_law.experts.memory_ratio", "their bandwidth, over that of a product"),
     &Law::experts_memory_ratio},
    {law_ratio("fitted_law.experts.compute_ratio", "their rate, over that of a product"),
     &Law::experts_compute_ratio},
    {law_ratio("fitted_law.experts.quantized_memory_ratio",
               "a further factor on bandwidth, for quantised arithmetic"),
     &Law::experts_quantized_memory_ratio},
    {law_ratio("fitted_law.experts.quantized_compute_ratio",
               "a further factor on the rate, for quantised arithmetic"),
     &Law::experts_quantized_compute_ratio},
    {law_ratio("fitted_law.experts.weight_only_memory_ratio",
               "a further factor on bandwidth, for weights that are widened"),
     &Law::experts_weight_only_memory_ratio},
    {law_ratio("fitted_law.experts.weight_only_compute_ratio",
               "a further factor on the rate, for weights that are widened"),
     &Law::experts_weight_only_compute_ratio},

    {law_time("fitted_law.attention.floor_s", "seconds for a layer's attention beyond its launch"),
     &Law::attention_floor_s},
    {law_ratio("fitted_law.attention.memory_ratio", "its bandwidth, over that of a product"),
     &Law::attention_memory_ratio},
    {law_ratio("fitted_law.attention.compute_ratio", "its rate, over that of a BF16 product"),
     &Law::attention_compute_ratio},
    {law_ratio("fitted_law.attention.fp8_memory_ratio",
               "a further factor on bandwidth, for an FP8 cache"),
     &Law::attention_fp8_memory_ratio},
    {law_ratio("fitted_law.attention.fp8_compute_ratio",
               "a further factor on the rate, for an FP8 cache"),
     &Law::attention_fp8_compute_ratio},
    {law_columns("fitted_law.attention.softmax_columns",
                 "the softmax's time, as further columns of key and value"),
     &Law::attention_softmax_columns},
    {law_time("fitted_law.attention.s_per_kv_head",
              "seconds in a layer for each KV head of each decoding request"),
     &Law::attention_s_per_kv_head},
    {law_time("fitted_law.attention.s_per_context_token",
              "seconds in a layer for each token of the mean context, whatever the batch"),
     &Law::attention_s_per_context_token},

    {law_time("fitted_law.latent_attention.floor_s", "as for attention, in an MLA layer"),
     &Law::latent_floor_s},
    {law_ratio("fitted_law.latent_attention.memory_ratio", "as for attention, in an MLA layer"),
     &Law::latent_memory_ratio},
    {law_time("fitted_law.latent_attention.s_per_context_token",
              "as for attention, in an MLA layer"),
     &Law::latent_s_per_context_token},

    {law_time("fitted_law.all_reduce.ring_latency_s",
              "seconds that the algorithm for large messages adds to the latency"),
     &Law::ring_latency_s},
    {law_ratio("fitted_law.all_reduce.pair_latency_ratio",
               "latency between two GPUs, over that among eight"),
     &Law::pair_latency_ratio},
    {law_ratio("fitted_law.all_reduce.pair_bandwidth_ratio",
               "bandwidth between two GPUs, over that among eight"),
     &Law::pair_bandwidth_ratio},
    {law_ratio("fitted_law.all_reduce.quantized_bytes_ratio",
               "the share of a large message that is sent, for a quantised dense model"),
     &Law::quantized_bytes_ratio},

    {law_time("fitted_law.host.gap_s", "seconds between steps that nothing overlaps"), &Law::gap_s},
    {law_time("fitted_law.host.gap_s_per_request", "the same, for each request in a step"),
     &Law::gap_s_per_request},
    {law_time("fitted_law.host.gap_s_per_draft", "the same, for each pass of a drafter"),
     &Law::gap_s_per_draft},
    {law_time("fitted_law.host.gap_s_per_drafting_request",
              "the same, for each request that has drafts"),
     &Law::gap_s_per_drafting_request},
    {law_time("fitted_law.host.gap_s_among_ranks",
              "the same, for data-parallel ranks to agree on a step"),
     &Law::gap_s_among_ranks},
    {law_time("fitted_law.host.stream_s_per_chunk",
              "host seconds to send a request its next tokens"),
     &Law::stream_s_per_chunk},
    {law_time("fitted_law.host.eager_s_per_kernel", "seconds to launch a kernel outside a graph"),
     &Law::eager_s_per_kernel},
    {law_time("fitted_law.host.eager_s_per_cast", "further seconds to launch a quantised product"),
     &Law::eager_s_per_cast},
    {law_time("fitted_law.host.eager_s_per_expert_layer",
              "further seconds to launch a layer of experts"),
     &Law::eager_s_per_expert_layer},
    {law_time("fitted_law.host.eager_s_per_latent_layer",
              "the same for a layer of latent attention"),
     &Law::eager_s_per_latent_layer},
    {law_time("fitted_law.host.eager_s_per_state_layer", "the same for a layer that keeps a state"),
     &Law::eager_s_per_state_layer},
});

}  // namespace

std::span<const LawField> law_fields() {
  return law_field_table;
}

}  // namespace orrery
