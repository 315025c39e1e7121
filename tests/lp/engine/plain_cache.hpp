#pragma once

#include "cost/memory/kv_layout.hpp"
#include "lp/message.hpp"
#include "spec/engine/engine_settings.hpp"
#include "tests/lp/engine/plain_blocks.hpp"

namespace orrery::test {

using Count = std::int64_t;

/// What a request holds: a list of blocks for each group, with nulls for those that it has not.
struct PlainTable {
  std::vector<std::vector<PlainBlocks::Block>> groups;
  std::vector<PlainBlocks::Block> fixed;
  /// Where window and state blocks are cached, beside the end of the prompt.
  std::vector<Count> checkpoints;
  /// By group: the blocks that have been cached or passed over.
  std::map<std::size_t, Count> decided;

  Count size() const;
};

/// The KV manager of the plain engine, which visits every block.
class PlainCache {
 public:
  PlainCache(const EngineSettings& settings, const KvLayout& kv)
      : settings_(settings), kv_(kv), pool_(kv.blocks - 1, kv.cpu_blocks) {}

  Count free_count() const { return pool_.free_count(); }
  /// The fewest blocks that hold that many tokens.
  Count least_blocks(Count tokens) const;
  Count state_block_tokens() const;
  /// The tokens after a block that its name covers.
  Count name_lookahead() const {
    const Speculation& drafts = settings_.speculative;
    return settings_.kv_rules.drafts_match_next_token && drafts.num_speculative_tokens > 0 &&
                   drafts.method != "draft_model"
               ? 1
               : 0;
  }

  /// The longest prefix of the first `known` tokens that the full groups can go on from, and the
  /// longest that all can.
  std::pair<Count, Count> hit_tokens(const Request& request, Count known) const;
  /// The hit's blocks that are read after `computed` tokens. The request does not use them yet.
  PlainTable hit_table(const Request& request, Count tokens, Count computed) const;
  /// Whether the step being composed saves the state after these tokens.
  bool is_pending(const Request& request, Count tokens) const;
  void start_step() { saved_now_.clear(); }

  /// The blocks that a table lacks to have room for `tokens`, of which `computed` have KV.
  Count missing(const PlainTable& table, Count computed, Count tokens, bool is_capped = false,
                bool looks_ahead = true) const;
  /// Of a hit's blocks, those that nobody uses.
  static Count unused(const PlainTable& hit);
  /// Returns the tokens that came from the CPU.
  Count use(const PlainTable& hit);
  void allocate(const Request& request, PlainTable& table, Count computed, Count tokens,
                bool looks_ahead = true);
  void slide(const Request& request, PlainTable& table, Count computed);
  /// Names the blocks of the first `tokens` that others may share.
  void publish(const Request& request, PlainTable& table, Count tokens);
  void release(const Request& request, PlainTable& table, Count cached_tokens, bool returns);

 private:
  bool caches() const { return settings_.enable_prefix_caching && kv_.state_blocks == 0; }
  PlainBlocks::Name name_of(const Request& request, std::size_t group, Count block) const;
  /// The first block that the token after `computed` reads.
  Count first_read(std::size_t group, Count computed) const;
  bool has_prefix(const Request& request, Count tokens, bool of_full_groups) const;
  /// The places in a group that need a new block, as a half-open range.
  std::pair<Count, Count> places_for(const PlainTable& table, std::size_t group, Count computed,
                                     Count tokens, bool looks_ahead) const;
  bool has_checkpoints(std::size_t group) const;
  bool is_cached(const Request& request, const PlainTable& table, std::size_t group,
                 Count block) const;
  /// The longest prefix, up to `tokens`, that is whole blocks in every group.
  Count whole_prefix(Count tokens) const;
  Count cacheable(Count tokens) const {
    return settings_.kv_rules.caches_only_checkpoints ? whole_prefix(tokens) : tokens;
  }
  void name(const Request& request, PlainTable& table, std::size_t group, Count end,
            bool names_private);

  const EngineSettings& settings_;
  const KvLayout& kv_;
  PlainBlocks pool_;
  std::vector<PlainBlocks::Name> saved_now_;
};

}  // namespace orrery::test
