#pragma once

#include <algorithm>
#include <cstdint>

#include "cost/quotient.hpp"

namespace orrery {

/// How requests fill one replica's KV cache. Layers of one kind are put in groups of equal size,
/// and a block holds `block_size` tokens of one group. A model with one kind has one group.
struct KvLayout {
  /// As vLLM logs it: with the one block that it never hands out.
  std::int64_t blocks = 0;
  /// Groups that keep the whole context.
  std::int64_t full_groups = 1;
  /// Groups that keep only the last `window_tokens`.
  std::int64_t window_groups = 0;
  /// The window of the model's sliding-window or chunked layers, which all have the same one. It
  /// limits what they read even under an engine that keeps their whole context, in `full_groups`.
  std::int64_t window_tokens = 0;
  /// What a request holds for linear-attention layers, whatever its length.
  std::int64_t state_blocks = 0;
  /// What the CPU tier holds.
  std::int64_t cpu_blocks = 0;
  /// A block's share on one GPU.
  std::int64_t block_bytes = 0;

  /// What a request holds once `tokens` of it have KV.
  std::int64_t blocks_for(std::int64_t tokens, std::int64_t block_size) const {
    const auto filled = [&](std::int64_t kept) {
      return quotient(kept + block_size - 1, block_size);
    };
    if (window_groups == 0 && state_blocks == 0) {
      return full_groups * filled(tokens);
    }
    return full_groups * filled(tokens) + window_groups * filled(std::min(tokens, window_tokens)) +
           (tokens > 0 ? state_blocks : 0);
  }
};

}  // namespace orrery
