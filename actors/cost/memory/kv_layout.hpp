#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/quotient.hpp"
#include "spec/model/retention.hpp"

namespace orrery {

/// Layers that keep the same part of a request's context. A block holds tokens of one group.
struct KvGroup {
  /// A group of states is there only under prefix caching. Each of its blocks holds the state after
  /// the block's last token.
  using Kind = Retention;

  Kind kind = Kind::full;
  std::int64_t block_tokens = 0;
  std::int64_t window_tokens = 0;
  /// A request has room for this many tokens more than it computes, for drafts.
  std::int64_t lookahead_tokens = 0;

  /// The first block that the token after `computed` tokens reads.
  std::int64_t first_block_after(std::int64_t computed) const {
    const std::int64_t first = kind == Kind::full ? 0
                               : kind == Kind::chunked
                                   ? computed - leftover(computed, window_tokens)
                                   : computed - tokens_read();
    return quotient(std::max<std::int64_t>(0, first), block_tokens);
  }
  /// The computed tokens from which no token reads that block, in a group that is not full.
  std::int64_t tokens_past(std::int64_t block) const {
    const std::int64_t end = (block + 1) * block_tokens;
    return kind == Kind::chunked ? quotient(end + window_tokens - 1, window_tokens) * window_tokens
                                 : end + tokens_read();
  }
  /// The most earlier tokens that a token reads, in a group that does not keep them all.
  std::int64_t tokens_read() const { return kind == Kind::state ? 1 : window_tokens - 1; }
  /// The block after the last one of a request with room for `tokens`.
  std::int64_t end_block(std::int64_t tokens) const {
    return tokens > 0 ? quotient(tokens + lookahead_tokens + block_tokens - 1, block_tokens) : 0;
  }
  /// The fewest blocks that hold what the group keeps of `tokens`.
  std::int64_t blocks_for(std::int64_t tokens) const {
    return end_block(kind == Kind::full ? tokens : std::min(tokens, tokens_read() + 1));
  }
  /// The most that a request holds on its way to `tokens`, if it computes `chunk` at a time.
  /// A window that starts within a block takes one more.
  std::int64_t peak_blocks(std::int64_t tokens, std::int64_t chunk) const {
    const auto whole = [&](std::int64_t count) {
      return (count + block_tokens - 1) / block_tokens;
    };
    return kind == Kind::full      ? whole(tokens)
           : kind == Kind::state   ? 2
           : kind == Kind::chunked ? whole(std::min(window_tokens + chunk, tokens))
                                   : whole(std::min(tokens_read() + chunk, tokens)) + 1;
  }
};

/// How requests fill the KV cache of one data-parallel rank. All blocks have the same bytes.
struct KvLayout {
  /// As vLLM logs it: with the one block that it never hands out.
  std::int64_t blocks = 0;
  /// In the order in which a request releases them.
  std::vector<KvGroup> groups;
  /// The model's longest window, or limit on chosen tokens. It limits what its layers read, also
  /// where they keep their whole context.
  std::int64_t window_tokens = 0;
  /// What a request holds whatever its length: state that is in no group,
  std::int64_t state_blocks = 0;
  /// and a copy of the state for each draft token, to go back to if that is rejected.
  std::int64_t draft_state_blocks = 0;
  /// What the CPU tier holds.
  std::int64_t cpu_blocks = 0;
  /// A block's share on one GPU.
  std::int64_t block_bytes = 0;

  std::int64_t fixed_blocks() const { return state_blocks + draft_state_blocks; }
  /// The fewest that a request holds once `tokens` of it have KV.
  std::int64_t blocks_for(std::int64_t tokens) const {
    std::int64_t sum = tokens > 0 ? fixed_blocks() : 0;
    for (const KvGroup& group : groups) {
      sum += group.blocks_for(tokens);
    }
    return sum;
  }
  std::int64_t peak_blocks(std::int64_t tokens, std::int64_t chunk) const {
    std::int64_t sum = fixed_blocks();
    for (const KvGroup& group : groups) {
      sum += group.peak_blocks(tokens, chunk);
    }
    return sum;
  }
};

}  // namespace orrery
