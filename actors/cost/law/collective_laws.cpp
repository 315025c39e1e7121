#include "cost/law/collective_laws.hpp"

#include <bit>
#include <cmath>

namespace orrery {
namespace {

/// A ratio that holds between two GPUs fades to one among eight, halfway at four.
double at_width(double pair_ratio, std::int64_t width) {
  return width <= 2 ? pair_ratio : width < 8 ? std::sqrt(pair_ratio) : 1;
}

double fitted_or(double fitted, double otherwise) {
  return fitted > 0 ? fitted : otherwise;
}

/// Among `width` GPUs of one domain. A `derate` of zero stands for the link's own.
double near_bytes_per_s(const KernelLaws& kernels, std::int64_t width, double derate = 0) {
  const MachineSpec::Link& link = kernels.machine().intra_node;
  return std::min(link.link_bandwidth_bytes_per_s,
                  link.link_bandwidth_bytes_per_s * fitted_or(derate, link.derate) *
                      at_width(kernels.coefficients().pair_bandwidth_ratio, width));
}

double far_bytes_per_s(const KernelLaws& kernels, double derate = 0) {
  const MachineSpec::Link& link = kernels.machine().inter_node;
  return link.link_bandwidth_bytes_per_s * fitted_or(derate, link.derate);
}

/// Both ways of one layer's exchange. A zero stands for the figure of the link itself.
struct ExchangeConstants {
  double latency_s = 0;
  double derate = 0;
  double far_latency_s = 0;
  double far_derate = 0;
};

ExchangeConstants constants_of(Exchange exchange, const LawCoefficients& law) {
  switch (exchange) {
    case Exchange::low_latency:
      return {law.low_latency_s, law.low_latency_derate, law.low_latency_far_s,
              law.low_latency_far_derate};
    case Exchange::high_throughput:
      return {law.high_throughput_s, law.high_throughput_derate, law.high_throughput_far_s,
              law.high_throughput_far_derate};
    case Exchange::one_sided:
      return {law.one_sided_s, law.one_sided_derate};
    case Exchange::two_sided:
      return {law.two_sided_s, law.two_sided_derate};
    case Exchange::gather:
      break;
  }
  return {law.gather_s, law.gather_derate};
}

/// The chance that a token chooses at least one of `held` slots.
double chance_of_any(const ExpertLayers& layers, std::int64_t held) {
  double missed = 1;
  for (std::int64_t choice = 0; choice < layers.active; ++choice) {
    missed *=
        std::max(0.0, 1 - static_cast<double>(held) / static_cast<double>(layers.slots() - choice));
  }
  return 1 - missed;
}

/// How often a token crosses each link. Kernels with queues also queue what stays on their GPU.
struct TokenCopies {
  double near = 0;
  double far = 0;
};

TokenCopies copies_of_token(Exchange exchange, const ExchangeGroup& group,
                            const ExpertLayers& layers) {
  const auto gpus = static_cast<double>(group.gpus());
  const auto near = static_cast<double>(group.near_gpus);
  const auto choices = static_cast<double>(layers.active);
  if (exchange == Exchange::low_latency) {
    return {choices * (near - 1) / gpus, choices * (gpus - near) / gpus};
  }
  if (exchange == Exchange::high_throughput) {
    return {gpus * chance_of_any(layers, layers.held()),
            (gpus / near - 1) * chance_of_any(layers, layers.held() * group.near_gpus)};
  }
  return {std::min(choices, gpus) * (exchange == Exchange::one_sided ? 1 - 1 / gpus : 1)};
}

/// Experts that multiply quantised tokens get them quantised, with their scales.
double dispatched_bytes_per_element(const KernelLaws& kernels, const Matrix& up) {
  return !kernels.casts_input(up)         ? KernelLaws::activation_bytes
         : up.format == WeightFormat::fp4 ? 0.5 + 1.0 / 16
                                          : 1 + 4.0 / 128;
}

}  // namespace

AllReduceLaw all_reduce_law(const KernelLaws& kernels, std::int64_t width, std::int64_t elements,
                            bool quantized) {
  const MachineSpec& machine = kernels.machine();
  const LawCoefficients& law = kernels.coefficients();
  const double bytes = static_cast<double>(elements) * KernelLaws::activation_bytes;
  const std::int64_t near = std::min(width, machine.domain_gpus());
  const double to_near_s = static_cast<double>(near - 1) * bytes / near_bytes_per_s(kernels, near);
  const double near_ring_s = 2 / static_cast<double>(near) * to_near_s;
  const double near_latency_s =
      machine.intra_node.link_latency_s * at_width(law.pair_latency_ratio, near);
  if (near == width) {
    return {.direct = {near_latency_s, to_near_s},
            .ring = {near_latency_s + law.ring_latency_s,
                     near_ring_s * (quantized ? law.quantized_bytes_ratio : 1)}};
  }
  // Each domain sums its own. Then each GPU sums its slice with its peers in the other domains.
  const double far_s = bytes / far_bytes_per_s(kernels);
  const double far_share = 1 - static_cast<double>(near) / static_cast<double>(width);
  const double latency_s = std::max(near_latency_s, machine.inter_node.link_latency_s);
  return {.direct = {latency_s, std::max(to_near_s, static_cast<double>(width - near) * far_s)},
          .ring = {latency_s + law.ring_latency_s,
                   near_ring_s + 2 * far_share * far_s / static_cast<double>(near)}};
}

ExchangeLaw exchange_law(const KernelLaws& kernels, Exchange exchange, const ExchangeGroup& group,
                         const ExpertLayers& layers) {
  const MachineSpec& machine = kernels.machine();
  const ExchangeConstants own = constants_of(exchange, kernels.coefficients());
  const auto repeats = static_cast<double>(layers.layers);
  const auto elements = static_cast<double>(layers.up.inputs);
  const auto others = static_cast<double>(group.ranks - 1);
  // Behind an NVLink switch, kernels that write to their peers are as fast among two as among
  // eight.
  const bool is_any_width =
      exchange != Exchange::gather && own.derate > 0 && machine.device.vendor != "amd";
  const double near_s =
      1 / near_bytes_per_s(kernels, is_any_width ? 8 : group.near_gpus, own.derate);
  const double far_s = 1 / far_bytes_per_s(kernels, own.far_derate);
  const double near_latency_s = fitted_or(own.latency_s, 2 * machine.intra_node.link_latency_s);
  const double far_latency_s = fitted_or(own.far_latency_s, 2 * machine.inter_node.link_latency_s);
  const auto doublings_of_domains =
      std::bit_width(static_cast<std::uint64_t>((group.gpus() - 1) / group.near_gpus));
  if (exchange == Exchange::gather) {
    // Rings pass every byte through every rank, and leave a domain by all of its ranks' links.
    const auto exits =
        static_cast<double>(std::max<std::int64_t>(1, group.near_gpus / group.gpus_per_rank));
    const bool leaves_domain = doublings_of_domains > 0;
    const double token_s = repeats * 2 * elements * KernelLaws::activation_bytes *
                           std::max(near_s, leaves_domain ? far_s / exits : 0);
    return {repeats * (std::max(near_latency_s, leaves_domain ? far_latency_s : 0) +
                       others * kernels.coefficients().gather_s_per_rank),
            token_s, token_s};
  }
  // Each of a rank's GPUs sends its share of the tokens. The two links overlap only in part.
  const TokenCopies copies = copies_of_token(exchange, group, layers);
  const double on_near_s = copies.near * near_s;
  const double on_far_s = copies.far * far_s;
  const double bytes =
      elements * (dispatched_bytes_per_element(kernels, layers.up) + KernelLaws::activation_bytes);
  const double token_s = repeats * bytes * std::sqrt(on_near_s * on_near_s + on_far_s * on_far_s) /
                         static_cast<double>(group.gpus_per_rank);
  return {repeats * (near_latency_s + static_cast<double>(doublings_of_domains) * far_latency_s),
          token_s, token_s / others};
}

}  // namespace orrery
