#include "cost/law/expert_laws.hpp"

#include <bit>

namespace orrery {
namespace {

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

/// How one family of kernels differs from that for 16-bit experts.
struct ExpertRatios {
  double memory = 1;
  double compute = 1;
  double floor = 1;
  double routing = 1;
  double serial = 1;

  void apply(const ExpertRatios& more) {
    memory *= more.memory;
    compute *= more.compute;
    floor *= more.floor;
    routing *= more.routing;
    serial *= more.serial;
  }
};

ExpertRatios ratios_of(const KernelLaws& kernels, const Matrix& up, bool is_dispatched) {
  const LawCoefficients& law = kernels.coefficients();
  const bool is_fp4 = up.format == WeightFormat::fp4;
  ExpertRatios ratios{law.experts_memory_ratio, law.experts_compute_ratio, law.experts_floor_ratio,
                      law.experts_routing_ratio};
  if (kernels.casts_input(up)) {
    ratios.apply({law.experts_quantized_memory_ratio, law.experts_quantized_compute_ratio,
                  law.experts_quantized_floor_ratio, law.experts_quantized_routing_ratio});
    if (is_fp4) {
      ratios.apply({law.fp4_experts_memory_ratio, law.fp4_experts_compute_ratio,
                    law.fp4_experts_floor_ratio, law.fp4_experts_routing_ratio});
    } else if (up.has_block_scales) {
      ratios.apply({law.block_experts_memory_ratio, law.block_experts_compute_ratio,
                    law.block_experts_floor_ratio, law.block_experts_routing_ratio});
    }
    if (is_dispatched && is_fp4) {
      ratios.apply({law.dispatched_fp4_memory_ratio, law.dispatched_fp4_compute_ratio,
                    law.dispatched_fp4_floor_ratio, 1, law.dispatched_fp4_serial_ratio});
    } else if (is_dispatched && up.has_block_scales) {
      ratios.apply({law.dispatched_block_memory_ratio, law.dispatched_block_compute_ratio,
                    law.dispatched_block_floor_ratio, 1, law.dispatched_block_serial_ratio});
    }
  } else if (up.is_quantized()) {
    ratios.apply({law.experts_weight_only_memory_ratio, law.experts_weight_only_compute_ratio,
                  law.experts_weight_only_floor_ratio, law.experts_weight_only_routing_ratio,
                  law.experts_weight_only_serial_ratio});
    if (is_fp4) {
      ratios.apply({law.widened_fp4_memory_ratio, law.widened_fp4_compute_ratio,
                    law.widened_fp4_floor_ratio, law.widened_fp4_routing_ratio});
    }
  }
  return ratios;
}

/// One expert's weights as its kernel reads and multiplies them.
double padded_weights(const KernelLaws& kernels, const ExpertLayers& layers) {
  // Engines store FP4 experts in whole tiles, which are wider on a GPU with FP4 arithmetic.
  const std::int64_t tile = layers.up.format != WeightFormat::fp4        ? 1
                            : kernels.machine().device.compute.fp4_flops ? 256
                                                                         : 64;
  const std::int64_t stored_width = (layers.down.inputs + tile - 1) / tile * tile;
  return (static_cast<double>(layers.up.weights()) + static_cast<double>(layers.down.weights())) *
         (static_cast<double>(stored_width) + kernels.coefficients().experts_padding_columns) /
         static_cast<double>(layers.down.inputs);
}

/// What a balancer leaves of the variance of the GPUs' loads. It cannot divide a busy expert unless
/// that has a copy, so enough copies for the busiest eighth halve the rest.
double unbalanced_share(const LawCoefficients& law, const ExpertLayers& layers) {
  return law.experts_balanced_variance_ratio /
         (1 + 8 * static_cast<double>(layers.redundant) / static_cast<double>(layers.count));
}

}  // namespace

ExpertsLaw experts_law(const KernelLaws& kernels, const ExpertLayers& layers, ExpertFeed feed) {
  const LawCoefficients& law = kernels.coefficients();
  const MachineSpec::Device& device = kernels.machine().device;
  const ExpertRatios ratios = ratios_of(kernels, layers.up, feed.is_dispatched);
  const auto repeats = static_cast<double>(layers.layers);
  const auto active = static_cast<double>(layers.active);
  const auto held = static_cast<double>(layers.held());
  const auto slots = static_cast<double>(layers.slots());
  const double held_share = held / slots;
  const double weights = padded_weights(kernels, layers);
  // For each choice: the token is read, and every result is written and read again.
  const double moved =
      3 * static_cast<double>(layers.up.inputs) * (feed.is_dispatched ? held_share : 1) +
      2 * static_cast<double>(layers.up.outputs + layers.down.inputs) * held_share;
  const double moving_s =
      repeats * active * moved * KernelLaws::activation_bytes /
      (device.memory.bandwidth_bytes_per_s * device.memory.derate * ratios.routing);
  const std::array<double, 8> chances = skewed_chances(active / slots, law.experts_routing_skew);
  const double floor_s =
      (kernels_for_experts * device.kernel_launch_s + law.experts_floor_s) * ratios.floor;
  const double expert_s =
      weights * layers.up.bits_per_weight / 8 / kernels.read_bytes_per_s(ratios.memory);
  Line routing{repeats * (floor_s + law.experts_ramp_experts * expert_s),
               feed.is_dispatched ? 0 : moving_s};
  // A router is so narrow that reading the tokens takes longer than the arithmetic.
  const Roofline router = kernels.product(layers.router);
  routing.add({router.floor_s + router.weights_s,
               std::max(router.memory_s_per_row, router.compute_s_per_row) /
                   static_cast<double>(feed.ranks)},
              repeats);
  return {.routing = routing,
          .weights_s = repeats * held * expert_s,
          .compute_s_per_token = repeats * active * held_share * 2 * weights /
                                 kernels.flops_per_s(layers.up, ratios.compute),
          .serial_share = std::min(1.0, law.experts_serial_share * ratios.serial),
          .chances = chances,
          .lead = expected_largest(layers.spread),
          .held = held,
          .choices_per_token = active * held_share,
          .popularity_variance = relative_variance(chances, active / slots) / held *
                                 law.experts_load_variance_ratio *
                                 (feed.is_balanced ? unbalanced_share(law, layers) : 1),
          .moving_s_per_token = feed.is_dispatched ? moving_s : 0};
}

}  // namespace orrery
