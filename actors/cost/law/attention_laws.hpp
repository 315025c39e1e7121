#pragma once

#include "cost/law/kernel_laws.hpp"

namespace orrery {

/// What a mixer runs between its projections, in one layer.
struct MixerKernels {
  /// For each kernel that only moves data: the activations that it moves for a token.
  std::vector<double> elementwise_elements;
  /// The kernels that read the cache or the state.
  double launches = 1;
  double prefill_floor_s = 0;
  /// The parts that grow with the whole context, and those that stop at the step's window.
  ChunkAttention full_prefill;
  ChunkAttention window_prefill;
  DecodeAttention decode;
};

/// How a deployment uses its mixers.
struct MixerUse {
  bool has_fp8_cache = false;
  /// The tokens that a decoding request computes in a step.
  std::int64_t queries = 1;
  /// The one limit by which a batch caps its contexts, in `BatchView::decode_window_tokens`.
  std::int64_t window_tokens = 0;
};

/// The time of a mixer's own kernels on one GPU. Kernel tables are fitted with these.
MixerKernels mixer_kernels(const KernelLaws& kernels, const MixerLayers& layer,
                           const MixerUse& use);

}  // namespace orrery
