#pragma once

#include "cost/memory/kv_layout.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// How an engine groups a model's layers, before it knows how many blocks there is room for.
struct KvGroups {
  /// All but its `blocks`.
  KvLayout layout;
  /// One block on one GPU, with the drafter's layer, and summed over a pipeline's stages.
  std::int64_t block_bytes = 0;
  /// The groups among which the blocks are divided to state the cache's size in tokens.
  std::int64_t count = 0;
  /// The blocks, or parts of one, that a hit on the CPU tier loads for each token.
  double loaded_blocks_per_token = 0;
};

KvGroups kv_groups(const ModelShape& model, const EngineSettings& settings);

}  // namespace orrery
