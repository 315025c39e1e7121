#pragma once

#include <optional>

#include "spec/model/gpu_shard.hpp"

namespace orrery {

/// The shape of `count` layers, from layer `first` on. They keep their numbers.
ModelShape layers_of(const ModelShape& model, std::int64_t first, std::int64_t count);

/// What proposes tokens: the checkpoint's MTP layers, an EAGLE head or a small model of its own.
/// It runs on a pipeline's last stage.
struct Drafter {
  /// What one pass runs through, and the pool's settings with the drafter's own weight format.
  ModelShape shape;
  EngineSettings settings;
  /// What a GPU holds of it. MTP layers take turns, so this may be more than `shape`.
  GpuShard shard;
  /// Joins a token's embedding to the model's hidden states. Whole on every GPU, and empty for a
  /// model of its own.
  Matrix joint;
  /// Without what it shares with the model.
  std::int64_t weights_bytes = 0;
};

/// Absent if speculation is off.
std::optional<Drafter> drafter_of(const ModelShape& model, const EngineSettings& settings);

}  // namespace orrery
