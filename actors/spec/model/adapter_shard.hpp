#pragma once

#include "spec/model/gpu_shard.hpp"

namespace orrery {

/// What a LoRA adapter puts beside one of a GPU's matrices, in each of `layers` layers: a matrix
/// that shrinks a token to the adapter's rank, and one that expands it again.
struct AdapterMatrices {
  std::int64_t layers = 0;
  /// The projections that the matrix fuses, such as Q, K and V. Each has a rank of its own.
  std::int64_t slices = 1;
  Matrix shrink;
  Matrix expand;
  /// Beside routed experts, there is a pair for each that the GPU holds. Otherwise zero.
  std::int64_t experts = 0;
  /// How many of a layer's pairs on this GPU a token passes through.
  double uses_per_token = 1;
};

/// One adapter of `max_lora_rank`, on every linear layer but the head, as vLLM shards it by
/// default: the side of the rank is whole on every GPU.
std::vector<AdapterMatrices> adapter_shard(const ModelShape& model, const EngineSettings& settings);
std::int64_t adapter_bytes(const ModelShape& model, const EngineSettings& settings);

}  // namespace orrery
