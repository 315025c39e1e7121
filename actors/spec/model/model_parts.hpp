#pragma once

#include <optional>

#include "spec/model/gpu_shard.hpp"

namespace orrery {

/// The shape of `count` layers, from layer `first` on. They keep their numbers.
ModelShape layers_of(const ModelShape& model, std::int64_t first, std::int64_t count);

/// One layer that proposes tokens. It runs on a pipeline's last stage, and shares the model's head.
struct Drafter {
  ModelShape shape;
  GpuShard shard;
  /// Joins a token's embedding to the model's hidden state. Whole on every GPU.
  Matrix joint;
  std::int64_t weights_bytes = 0;
};

/// Absent if speculation is off.
std::optional<Drafter> drafter_of(const ModelShape& model, const EngineSettings& settings);

}  // namespace orrery
