#pragma once

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <memory>

#include "cost/memory/kv_layout.hpp"
#include "lp/engine/kv/block_pool.hpp"
#include "lp/engine/kv/radix_tree.hpp"
#include "lp/message.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// The blocks that one request holds.
// NOLINTNEXTLINE(bugprone-exception-escape): a small_vector allocates nothing when it is moved.
struct BlockTable {
  /// Of one group: named blocks, in ascending order, and then the rest from `first_unnamed` on.
  /// A block gets its name only once somebody could look for it. Among the named ones, a range with
  /// no run is of blocks that are not cached.
  struct Group {
    std::vector<BlockPool::Range> named;
    std::int64_t first_unnamed = 0;
  };

  /// Empty while it holds nothing.
  boost::container::small_vector<Group, 1> groups;
  /// With a radix tree, the last node that it holds there, in place of named blocks.
  RadixTree::Node* prefix = nullptr;
  /// The tokens that it has blocks for. See `KvManager::allocate_in_bulk` for when it lags.
  std::int64_t room_tokens = 0;
  /// Up to this many tokens, decoding neither takes a block nor gives one up.
  std::int64_t steady_until_tokens = 0;
  /// As its hit had it.
  std::int64_t shared_prefix_tokens = 0;
  /// Whether it also has room for the drafter to look ahead of its tokens.
  bool looks_ahead = true;
  /// Whether blocks that are the request's alone have names, for it to hit after a preemption.
  bool has_private_names = false;
};

/// Gives requests their KV blocks, group by group, and shares those whose tokens are the same.
/// It follows vLLM's manager of that name. See docs/caching.md.
class KvManager {
 public:
  /// What a waiting request would find in the cache. It is valid until the cache changes.
  struct Hit {
    std::int64_t tokens = 0;
    /// What the full-attention layers alone would hit.
    std::int64_t shared_prefix_tokens = 0;
    /// The blocks that running requests hold, and the others, which would cost a free block each.
    std::int64_t shared_blocks = 0;
    std::int64_t unheld_blocks = 0;
    /// Whether it ends at linear-attention state that the step being composed is yet to compute.
    bool is_state_pending = false;
    /// By group.
    std::vector<std::vector<BlockPool::Range>> blocks;
  };

  /// Both must outlive the manager.
  KvManager(const EngineSettings& settings, const KvLayout& layout);

  const KvLayout& layout() const { return layout_; }
  /// The engine never hands out one of its blocks.
  std::int64_t usable_blocks() const { return layout_.blocks - 1; }
  std::int64_t free_blocks() const { return pool_.free_blocks(); }
  void note(Footprint& footprint) const { pool_.note(footprint); }
  bool is_caching() const { return is_caching_; }
  /// Whether running requests give blocks up.
  bool slides() const { return slides_; }
  /// Zero, or the block size at whose multiples a prompt must be cut for its state to be kept.
  std::int64_t state_block_tokens() const { return state_block_tokens_; }

  /// How many tokens after a block are part of its name.
  std::int64_t name_lookahead_tokens() const { return name_lookahead_tokens_; }

  void start_step() { pending_states_.clear(); }
  Hit look_up(const Request& request, const BlockTable& table, std::int64_t known_tokens) const;
  /// Leaves a hit only the blocks that the token after `computed` reads.
  void trim(Hit& hit, std::int64_t computed) const;
  /// The free blocks that a request takes to hold its hit and have room for `tokens`, if
  /// `computed` of them have KV: the hit, or more that comes from elsewhere.
  std::int64_t blocks_to_admit(const Hit& hit, std::int64_t computed, std::int64_t tokens,
                               bool looks_ahead = true) const;
  /// The free blocks that the release wants to see before it starts on a prompt of `tokens`.
  std::int64_t blocks_for_whole_prompt(const Hit& hit, std::int64_t tokens) const;
  /// Takes what `blocks_to_admit` counts. Returns how many of the hit's tokens came from the CPU.
  std::int64_t admit(const Request& request, BlockTable& table, const Hit& hit,
                     std::int64_t computed, std::int64_t tokens, bool looks_ahead = true);

  /// Gives up the blocks that no token after the first `computed` reads.
  void slide(const Request& request, BlockTable& table, std::int64_t computed);
  /// The free blocks that `grow` would take.
  std::int64_t blocks_to_grow(const BlockTable& table, std::int64_t computed,
                              std::int64_t tokens) const;
  void grow(const Request& request, BlockTable& table, std::int64_t computed, std::int64_t tokens);
  /// Where nothing slides, decoding requests may take their blocks together, with no note of who
  /// has which. Each then has room for its computed tokens, whatever its table says.
  void allocate_in_bulk(std::int64_t blocks) { pool_.allocate(blocks); }
  /// Lets others find the full blocks among the request's first `computed` tokens.
  void publish(const Request& request, BlockTable& table, std::int64_t computed);
  /// Frees a request that has `computed` tokens, of which `cached` stay in the cache. If it
  /// `returns`, it can hit even the blocks that are its alone.
  void release(const Request& request, BlockTable& table, std::int64_t computed,
               std::int64_t cached, bool returns);
  std::int64_t held_blocks(const BlockTable& table, std::int64_t computed) const;

  // These two do nothing without a radix tree.

  /// Counts what is cached of the request's first `tokens` as just used. Returns where that ends.
  RadixTree::Node* renew(const Request& request, std::int64_t tokens) {
    return tree_ ? tree_->match(request, quotient(tokens, hit_unit_tokens_)) : nullptr;
  }
  /// Evicts until so many free blocks have nothing in them. A tree evicts only here, so that the
  /// prompts of a step can all hold their hits first.
  void keep_vacant(std::int64_t blocks) {
    if (tree_) {
      tree_->evict_down_to(free_blocks() - blocks);
    }
  }

 private:
  /// Has the request hold the tree's blocks up to `prefix`, in place of those that it had there.
  void hold_prefix(BlockTable& table, RadixTree::Node* prefix);
  void add_to_tree(const Request& request, BlockTable& table, std::int64_t tokens);
  /// The block after the last one of a request with room for `tokens`.
  std::int64_t end_block(const KvGroup& group, std::int64_t tokens, bool looks_ahead) const {
    if (group.lookahead_tokens == 0 || !settings_.scheduler_rules.schedules_drafts_as_tokens) {
      return group.end_block(tokens);
    }
    tokens = std::min(tokens + (looks_ahead ? group.lookahead_tokens : 0), settings_.max_model_len);
    return quotient(tokens + group.block_tokens - 1, group.block_tokens);
  }
  std::int64_t end_block(const KvGroup& group, const BlockTable& table,
                         std::int64_t computed) const {
    return end_block(group, std::max(table.room_tokens, computed), table.looks_ahead);
  }
  /// Whether only some of the group's blocks are cached: those just before a checkpoint.
  bool has_checkpoints(const KvGroup& group) const;
  /// The first block that a request keeps. It may be one more than the next token reads.
  std::int64_t first_kept_block(const Request& request, const KvGroup& group,
                                std::int64_t computed) const;
  /// Of a request's first `tokens`, those whose blocks may be cached.
  std::int64_t cacheable(std::int64_t tokens) const;
  /// Whether the state after these tokens, which `key` names, can be found.
  bool has_state(std::uint64_t key, std::int64_t tokens) const;
  /// Names a group's blocks up to `end`, as far as they are shared or it is told to.
  void name_blocks(const Request& request, BlockTable& table, std::size_t index, std::int64_t end,
                   bool names_private, std::int64_t last_checkpoint = 0);
  void name_or_share(std::uint64_t key, std::int64_t first, std::int64_t end,
                     std::vector<BlockPool::Range>& named);
  /// The most tokens, up to `limit`, that every group has the blocks to go on from.
  std::int64_t longest_hit(const Request& request, std::int64_t limit, Hit& hit) const;
  void note_steady_tokens(const Request& request, BlockTable& table) const;

  const EngineSettings& settings_;
  const KvLayout& layout_;
  bool is_caching_;
  bool slides_ = false;
  std::int64_t state_block_tokens_ = 0;
  /// A hit is a whole number of every group's blocks.
  std::int64_t hit_unit_tokens_ = 1;
  std::int64_t name_lookahead_tokens_ = 0;
  BlockPool pool_;
  /// Null unless prefixes are cached here. The pool then only counts the blocks that nobody holds.
  std::unique_ptr<RadixTree> tree_;
  /// The key and the tokens of each state that the step being composed will save.
  std::vector<std::pair<std::uint64_t, std::int64_t>> pending_states_;
};

}  // namespace orrery
