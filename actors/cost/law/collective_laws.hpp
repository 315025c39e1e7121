#pragma once

#include "cost/law/kernel_laws.hpp"

namespace orrery {

/// By token of `elements` activations, among two or more GPUs.
AllReduceLaw all_reduce_law(const KernelLaws& kernels, std::int64_t width, std::int64_t elements,
                            bool quantized);

/// How tokens reach the GPUs of their experts, and how the results come back.
enum class Exchange : std::uint8_t {
  /// Every token goes to every rank: an all-gather, and later a reduce-scatter.
  gather,
  /// A copy goes straight to each chosen expert.
  low_latency,
  /// One copy goes to each NVLink domain that has a chosen expert, and on to the GPUs there.
  high_throughput,
  /// Within one NVLink domain, a copy is written into each chosen GPU's memory.
  one_sided,
  /// The same, but through queues that both sides work on.
  two_sided,
};

/// Two or more data-parallel ranks that share their experts.
struct ExchangeGroup {
  std::int64_t ranks = 0;
  std::int64_t gpus_per_rank = 1;
  /// The group's GPUs in one NVLink domain.
  std::int64_t near_gpus = 0;

  std::int64_t gpus() const { return ranks * gpus_per_rank; }
};

/// There and back, in all of `layers.layers` layers.
ExchangeLaw exchange_law(const KernelLaws& kernels, Exchange exchange, const ExchangeGroup& group,
                         const ExpertLayers& layers);

}  // namespace orrery
