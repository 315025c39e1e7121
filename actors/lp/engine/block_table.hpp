#pragma once

#include "cost/kv_layout.hpp"
#include "lp/engine/kv_cache.hpp"
#include "lp/engine/sequence.hpp"
#include "spec/engine_settings.hpp"

namespace orrery {

/// Gives requests their KV blocks, and shares those whose tokens are the same. See docs/caching.md.
class BlockTable {
 public:
  /// What a waiting request would find in the cache.
  struct Match {
    std::int64_t tokens = 0;
    /// Blocks that it would share with running requests, and so not take from the free ones.
    std::int64_t blocks_in_use = 0;
  };

  BlockTable(const EngineSettings& settings, const KvLayout& kv);

  /// With the room that each request keeps for draft tokens.
  const KvLayout& layout() const { return kv_; }
  std::int64_t block_size() const { return block_size_; }
  std::int64_t blocks_for(std::int64_t tokens) const { return kv_.blocks_for(tokens, block_size_); }
  /// The engine never hands out one of its blocks.
  std::int64_t usable_blocks() const { return kv_.blocks - 1; }
  std::int64_t free_blocks() const { return cache_.free_blocks(); }
  bool is_caching() const { return is_caching_; }

  /// Works out where a new request's content would be in the cache.
  void introduce(Sequence& sequence) const;
  Match look_up(const Sequence& sequence) const;
  /// Gives a waiting request the tokens that it matches. Returns how many came from the CPU.
  std::int64_t take_match(Sequence& sequence, std::int64_t tokens);
  /// Gives the request blocks for that many tokens, unless it has them.
  void grow(Sequence& sequence, std::int64_t tokens);
  /// For decoding requests, whose counts the decode set keeps.
  void allocate(std::int64_t blocks) { cache_.allocate(blocks); }
  /// Lets others find the full blocks among the request's computed tokens.
  void publish(Sequence& sequence);
  /// Frees the request's blocks. If it `returns`, it can hit even those that are its alone.
  void release(Sequence& sequence, bool returns);

 private:
  /// Of the groups that keep the whole context, which alone decide a hit.
  std::int64_t full_blocks(std::int64_t tokens) const {
    return quotient(tokens, block_size_) * kv_.full_groups;
  }

  KvLayout kv_;
  std::int64_t block_size_;
  bool is_caching_;
  KvCache cache_;
};

}  // namespace orrery
