#include "cost/law/kernel_laws.hpp"

namespace orrery {
namespace {

double as_real(std::int64_t count) {
  return static_cast<double>(count);
}

bool is_latent(const MixerLayers& layer) {
  return layer.latent_key_dim > 0;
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

double KernelLaws::flops_per_s(const Matrix& matrix, double ratio) const {
  const MachineSpec::Compute& compute = machine_.device.compute;
  double peak = compute.bf16_flops;
  if (casts_input(matrix)) {
    const bool is_fp4 = matrix.format == WeightFormat::fp4;
    // INT8 runs as fast as FP8, or at twice the rate of BF16 on a GPU from before FP8.
    peak = is_fp4 ? compute.fp4_flops.value_or(0) : compute.fp8_flops.value_or(2 * peak);
    ratio *= law_.product_fp8_compute_ratio * (is_fp4 ? law_.product_fp4_compute_ratio
                                               : matrix.has_block_scales
                                                   ? law_.product_block_compute_ratio
                                                   : 1);
  }
  return peak * std::min(1.0, compute.derate * ratio);
}

Roofline KernelLaws::product(const Matrix& matrix) const {
  const double weights = as_real(matrix.inputs) * as_real(matrix.outputs);
  const double ratio =
      matrix.format == WeightFormat::unquantized ? 1 : law_.product_quantized_memory_ratio;
  const double row_bytes = (as_real(matrix.inputs) + as_real(matrix.outputs)) * activation_bytes;
  return {.floor_s =
              launch_s_ + law_.product_floor_s + as_real(matrix.inputs) * law_.product_s_per_input,
          .weights_s = weights * matrix.bits_per_weight / 8 / read_bytes_per_s(ratio),
          .memory_s_per_row = row_bytes / bytes_per_s_,
          .compute_s_per_row = 2 * weights / flops_per_s(matrix),
          .serial_share = law_.product_serial_share};
}

Line KernelLaws::cast(const Matrix& matrix) const {
  if (!casts_input(matrix)) {
    return {};
  }
  const bool by_block = matrix.has_block_scales || matrix.format == WeightFormat::fp4;
  const double ratio = law_.cast_memory_ratio * (by_block ? law_.block_cast_memory_ratio : 1);
  return {launch_s_, as_real(matrix.inputs) * (activation_bytes + 1) / (bytes_per_s_ * ratio)};
}

Line KernelLaws::elementwise(double bytes_per_token) const {
  return {launch_s_ + law_.elementwise_floor_s,
          bytes_per_token / (bytes_per_s_ * law_.elementwise_memory_ratio)};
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

}  // namespace orrery
