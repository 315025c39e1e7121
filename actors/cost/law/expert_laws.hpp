#pragma once

#include "cost/law/kernel_laws.hpp"

namespace orrery {

/// Choosing, sorting by expert, two products, the activation and the weighted sum.
constexpr double kernels_for_experts = 6;

/// How a deployment feeds its experts.
struct ExpertFeed {
  /// The data-parallel ranks, each of which routes only its own tokens.
  std::int64_t ranks = 1;
  /// Whether a GPU is sent only the tokens for its own experts, and need not sift them all.
  bool is_dispatched = false;
  /// Whether experts are placed so as to even out the GPUs' load.
  bool is_balanced = false;
};

/// With the router's product. All of `layers.layers` layers.
ExpertsLaw experts_law(const KernelLaws& kernels, const ExpertLayers& layers, ExpertFeed feed);

}  // namespace orrery
