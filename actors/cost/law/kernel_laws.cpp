#include "cost/law/kernel_laws.hpp"

#include <bit>
#include <cmath>

#include "cost/law/links.hpp"

namespace orrery {
namespace {

double as_real(std::int64_t count) {
  return static_cast<double>(count);
}

bool is_latent(const MixerLayers& layer) {
  return layer.latent_key_dim > 0;
}

/// A ratio that holds between two GPUs fades to one among eight, halfway at four.
double at_width(double pair_ratio, std::int64_t width) {
  return width <= 2 ? pair_ratio : width < 8 ? std::sqrt(pair_ratio) : 1;
}

/// Splits the experts three times into a busier and a quieter half. The mean stays as it is.
std::array<double, 8> skewed_chances(double mean, double skew) {
  std::array<double, 8> chances{mean};
  for (std::size_t filled = 1; filled < chances.size(); filled *= 2) {
    for (std::size_t index = 0; index < filled; ++index) {
      const double lead = skew * std::min(chances[index], 1 - chances[index]);
      chances[filled + index] = chances[index] - lead;
      chances[index] += lead;
    }
  }
  return chances;
}

/// The expected largest of `count` standard normal draws, with `count` rounded up to a power of
/// two.
double expected_largest(std::int64_t count) {
  constexpr std::array by_doubling{0.0, 0.56, 1.03, 1.42, 1.77, 2.07, 2.34, 2.59, 2.83, 3.04, 3.25};
  const std::size_t doublings = std::bit_width(static_cast<std::uint64_t>(count - 1));
  return by_doubling[std::min(doublings, by_doubling.size() - 1)];
}

double relative_variance(const std::array<double, 8>& chances, double mean) {
  double squares = 0;
  for (const double chance : chances) {
    squares += (chance / mean - 1) * (chance / mean - 1);
  }
  return squares / static_cast<double>(chances.size());
}

}  // namespace

KernelLaws::KernelLaws(const MachineSpec& machine, const LawCoefficients& law)
    : machine_(machine),
      law_(law),
      launch_s_(machine.device.kernel_launch_s),
      bytes_per_s_(machine.device.memory.bandwidth_bytes_per_s * machine.device.memory.derate) {}

bool KernelLaws::casts_input(const Matrix& matrix) const {
  const MachineSpec::Compute& compute = machine_.device.compute;
  return matrix.quantized_arithmetic &&
         (matrix.format == WeightFormat::int8 ||
          (matrix.format == WeightFormat::fp8 && compute.fp8_flops) ||
          (matrix.format == WeightFormat::fp4 && compute.fp4_flops));
}

double KernelLaws::read_bytes_per_s(double ratio) const {
  return std::min(bytes_per_s_ * ratio, machine_.device.memory.bandwidth_bytes_per_s);
}

double KernelLaws::flops_per_s(const Matrix& matrix) const {
  const MachineSpec::Compute& compute = machine_.device.compute;
  if (!casts_input(matrix)) {
    return compute.bf16_flops * compute.derate;
  }
  // INT8 runs as fast as FP8, or at twice the rate of BF16 on a GPU from before FP8.
  const double peak = matrix.format == WeightFormat::fp4
                          ? compute.fp4_flops.value_or(0) * law_.product_fp4_compute_ratio
                          : compute.fp8_flops.value_or(2 * compute.bf16_flops);
  return peak * compute.derate * law_.product_fp8_compute_ratio;
}

Roofline KernelLaws::product(const Matrix& matrix) const {
  const double weights = as_real(matrix.inputs) * as_real(matrix.outputs);
  const double ratio =
      matrix.format == WeightFormat::unquantized ? 1 : law_.product_quantized_memory_ratio;
  const double row_bytes = (as_real(matrix.inputs) + as_real(matrix.outputs)) * activation_bytes;
  return {.floor_s = launch_s_ + law_.product_floor_s,
          .weights_s = weights * matrix.bits_per_weight / 8 / read_bytes_per_s(ratio),
          .memory_s_per_row = row_bytes / bytes_per_s_,
          .compute_s_per_row = 2 * weights / flops_per_s(matrix),
          .serial_share = law_.product_serial_share};
}

Line KernelLaws::cast(const Matrix& matrix) const {
  if (!casts_input(matrix)) {
    return {};
  }
  return {launch_s_, as_real(matrix.inputs) * (activation_bytes + 1) /
                         (bytes_per_s_ * law_.cast_memory_ratio)};
}

Line KernelLaws::elementwise(double bytes_per_token) const {
  return {launch_s_ + law_.elementwise_floor_s,
          bytes_per_token / (bytes_per_s_ * law_.elementwise_memory_ratio)};
}

ExpertsLaw KernelLaws::experts(const ExpertLayers& layers) const {
  double memory_ratio = law_.experts_memory_ratio;
  double compute_ratio = law_.experts_compute_ratio;
  double routing_ratio = 1;
  if (casts_input(layers.up)) {
    memory_ratio *= law_.experts_quantized_memory_ratio;
    compute_ratio *= law_.experts_quantized_compute_ratio;
  } else if (layers.up.format != WeightFormat::unquantized) {
    memory_ratio *= law_.experts_weight_only_memory_ratio;
    compute_ratio *= law_.experts_weight_only_compute_ratio;
    routing_ratio = law_.experts_weight_only_routing_ratio;
  }
  const double repeats = as_real(layers.layers);
  const double active = as_real(layers.active);
  const double width = as_real(layers.down.inputs);
  // Engines store FP4 experts in whole tiles, which are wider on a GPU with FP4 arithmetic.
  const std::int64_t tile = layers.up.format != WeightFormat::fp4 ? 1
                            : machine_.device.compute.fp4_flops   ? 256
                                                                  : 64;
  const double stored_width = as_real((layers.down.inputs + tile - 1) / tile * tile);
  const double weights = (as_real(layers.up.weights()) + as_real(layers.down.weights())) *
                         (stored_width + law_.experts_padding_columns) / width;
  const double held = as_real(layers.held());
  const double held_share = held / as_real(layers.count);
  // For each choice: the token is read, and every result is written and read again.
  const double moved =
      3 * as_real(layers.up.inputs) + 2 * (as_real(layers.up.outputs) + width) * held_share;
  const double mean_chance = active / as_real(layers.count);
  const std::array<double, 8> chances = skewed_chances(mean_chance, law_.experts_routing_skew);
  return {.routing = {repeats * (kernels_for_experts * launch_s_ + law_.experts_floor_s),
                      repeats * active * moved * activation_bytes / (bytes_per_s_ * routing_ratio)},
          .weights_s = repeats * held * weights * layers.up.bits_per_weight / 8 /
                       read_bytes_per_s(memory_ratio),
          .compute_s_per_token = repeats * active * held_share * 2 * weights /
                                 (flops_per_s(layers.up) * compute_ratio),
          .serial_share = law_.experts_serial_share,
          .chances = chances,
          .lead = expected_largest(layers.spread),
          .held = held,
          .choices_per_token = active * held_share,
          .popularity_variance = relative_variance(chances, mean_chance) / held};
}

double KernelLaws::attention_flops_per_s(bool fp8_cache) const {
  return flops_per_s({}) * law_.attention_compute_ratio *
         (fp8_cache ? law_.attention_fp8_compute_ratio : 1);
}

double KernelLaws::attention_floor_s(const MixerLayers& layer) const {
  return launch_s_ + (is_latent(layer) ? law_.latent_floor_s : law_.attention_floor_s);
}

ChunkAttention KernelLaws::prefill_attention(const MixerLayers& layer, bool fp8_cache) const {
  const double heads = as_real(layer.heads);
  const double columns = as_real(layer.key_dim + layer.value_dim);
  // MLA expands its latents to activations first, those of cached tokens too.
  const double expansion_flops = 2 * as_real(layer.latent_value_dim) * heads * columns;
  return {.window_tokens = as_real(layer.window_tokens),
          .memory_s_per_token = as_real(layer.kv_bytes_per_token) / bytes_per_s_,
          .compute_s_per_pair = 2 * heads * (columns + law_.attention_softmax_columns) /
                                attention_flops_per_s(fp8_cache && !is_latent(layer)),
          .s_per_new_token = heads * columns * activation_bytes / bytes_per_s_,
          .s_per_cached_token = expansion_flops / flops_per_s({})};
}

DecodeAttention KernelLaws::decode_attention(const MixerLayers& layer, bool fp8_cache,
                                             std::int64_t queries) const {
  const bool latent = is_latent(layer);
  const double ratio =
      latent ? law_.latent_memory_ratio
             : law_.attention_memory_ratio * (fp8_cache ? law_.attention_fp8_memory_ratio : 1);
  const double columns = as_real(latent ? layer.latent_key_dim + layer.latent_value_dim
                                        : layer.key_dim + layer.value_dim);
  const double token_s = std::max(as_real(layer.kv_bytes_per_token) / read_bytes_per_s(ratio),
                                  2 * as_real(layer.heads * queries) * columns / flops_per_s({}));
  const Line by_request{attention_floor_s(layer),
                        as_real(layer.kv_heads) * law_.attention_s_per_kv_head};
  if (layer.window_tokens > 0) {
    return {.by_request = by_request, .s_per_window_token = token_s};
  }
  return {.by_request = by_request,
          .s_per_context_token = token_s,
          .s_per_mean_context_token =
              latent ? law_.latent_s_per_context_token : law_.attention_s_per_context_token};
}

double KernelLaws::linear_prefill_s_per_token(const MixerLayers& layer) const {
  // The chunked delta rule is several kernels, which between them pass over a token this often.
  constexpr double passes = 8;
  const double heads = as_real(layer.heads);
  const double flops = 6 * heads * as_real(layer.key_dim) * as_real(layer.value_dim);
  const double bytes = passes * heads * as_real(layer.key_dim + layer.value_dim) * activation_bytes;
  return flops / attention_flops_per_s(false) + elementwise(bytes).each_s;
}

MixerKernels KernelLaws::mixer(const MixerLayers& layer, std::int64_t kv_element_bytes,
                               std::int64_t queries) const {
  const double floor_s = attention_floor_s(layer);
  // The rotary embedding or, in a linear layer, the convolution.
  const double before = 2 * as_real(layer.heads + layer.kv_heads) * as_real(layer.key_dim);
  if (layer.retention == Retention::state) {
    const double gated_norm = 3 * as_real(layer.heads) * as_real(layer.value_dim);
    return {{before, gated_norm},
            floor_s,
            {.s_per_new_token = linear_prefill_s_per_token(layer)},
            {.by_request = {floor_s, elementwise(2 * as_real(layer.state_bytes)).each_s}}};
  }
  // The write to the cache reads activations, and writes elements that may be smaller.
  const double kv_bytes = as_real(layer.kv_bytes_per_token);
  const double cache_write = kv_bytes / as_real(kv_element_bytes) + kv_bytes / activation_bytes;
  const bool fp8_cache = kv_element_bytes == 1;
  return {{before, cache_write},
          floor_s,
          prefill_attention(layer, fp8_cache),
          decode_attention(layer, fp8_cache, queries)};
}

AllReduceLaw KernelLaws::all_reduce(std::int64_t width, std::int64_t elements,
                                    bool quantized) const {
  const bool in_node = width <= machine_.domain_gpus();
  const MachineSpec::Link& link = in_node ? machine_.intra_node : machine_.inter_node;
  const double latency_s =
      link.link_latency_s * (in_node ? at_width(law_.pair_latency_ratio, width) : 1);
  const double link_bytes_per_s = link.link_bandwidth_bytes_per_s * link.derate *
                                  (in_node ? at_width(law_.pair_bandwidth_ratio, width) : 1);
  const double to_all_s =
      as_real(width - 1) * as_real(elements) * activation_bytes / link_bytes_per_s;
  const double sent_share = quantized && in_node ? law_.quantized_bytes_ratio : 1;
  return {.direct = {latency_s, to_all_s},
          .ring = {latency_s + law_.ring_latency_s, 2 / as_real(width) * to_all_s * sent_share}};
}

ExchangeLaw KernelLaws::exchange(const ExpertLayers& layers, std::int64_t ranks,
                                 double far_share) const {
  const Line near = link_law(machine_.intra_node);
  const Line far = far_share > 0 ? link_law(machine_.inter_node) : Line{};
  const double ways = 2 * as_real(layers.layers);
  const double token_s = ways * as_real(layers.up.inputs) * activation_bytes *
                         std::max((1 - far_share) * near.each_s, far_share * far.each_s);
  const double latency_s = ways * std::max(near.fixed_s, far.fixed_s);
  if (layers.spread == 1) {
    // Every rank needs every token: an all-gather, and then a reduce-scatter.
    return {latency_s, token_s, token_s};
  }
  // A token goes once to each GPU that holds any of its experts.
  double missed = 1;
  for (std::int64_t choice = 0; choice < layers.active; ++choice) {
    missed *= std::max(0.0, 1 - as_real(layers.held()) / as_real(layers.count - choice));
  }
  return {latency_s, as_real(ranks - 1) * (1 - missed) * token_s, (1 - missed) * token_s};
}

}  // namespace orrery
