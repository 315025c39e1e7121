#pragma once

#include "base/fields.hpp"

namespace orrery {

/// How one release of an engine hands out its KV cache. docs/caching.md explains each rule.
struct KvRules {
  /// Whether window layers give up old blocks. If not, they keep the whole context.
  bool frees_window_blocks = true;
  /// Whether they still do in a pool with a KV connector: one with a role or a CPU tier.
  bool frees_window_blocks_with_connector = false;
  /// Whether layers with chunked attention give up old blocks too, where there are no drafts.
  bool frees_chunked_blocks = false;
  /// Whether they wait for the steps in flight to end before they give a block up.
  bool keeps_window_for_steps_in_flight = false;
  /// Whether a request is admitted once its first chunk fits. If not, all its tokens must.
  bool admits_on_first_chunk = false;
  /// Whether admission counts no more of a window layer's blocks than it will hold at once.
  bool caps_window_at_admission = false;
  /// Whether two requests that compute the same block each keep their own.
  bool keeps_duplicate_blocks = false;
  /// Whether only the newest of those can be found. If not, the oldest is found first.
  bool hides_older_duplicates = false;
  /// Whether a request can hit blocks that its own step computes for another.
  bool shares_blocks_within_step = true;
  /// Whether cached prefixes are a radix tree, of which whole leaves are evicted.
  bool keeps_radix_tree = false;
  /// Whether a block that is not full is reused before any that could still be hit.
  bool reuses_partial_blocks_first = false;
  /// Whether a hit gives up its last block when there are drafts, for the drafter's input.
  bool drafts_drop_last_hit_block = false;
  /// Whether, with a drafter that reads the next token, a block matches only if that token does.
  bool drafts_match_next_token = false;
  /// Whether window and state layers cache only the blocks with which a hit is likely to end.
  bool caches_only_checkpoints = false;
  /// Whether prefix caching can keep linear-attention state at the ends of blocks.
  bool caches_state = false;
  /// Whether prefix caching is on for a model with such state, unless it is turned off.
  bool caches_state_by_default = false;
  /// Whether a prompt also saves its state where it stops sharing the cached prefix of another.
  bool saves_state_after_shared_prefix = false;
  /// Whether such a model starts only with a block for each of `max_num_seqs` requests.
  bool needs_state_block_per_seq = false;

  bool operator==(const KvRules&) const = default;
};

/// A rule that the map leaves out is as in `inherited`.
KvRules read_kv_rules(const Node& map, Problems& problems, const KvRules& inherited = {});
Node to_node(const KvRules& rules);

}  // namespace orrery
