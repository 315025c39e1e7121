#include "lp/engine/kv/kv_manager.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace orrery {
namespace {

using BlockRanges = std::vector<BlockPool::Range>;

/// No hash is likely to be among the few keys that these take.
std::uint64_t private_key(const Request& request) {
  return ~request.attempt_id();
}

std::uint64_t key_in_group(std::uint64_t key, std::size_t group) {
  return key + group * 0x9e37'79b9'7f4a'7c15;
}

/// A block has the key of its last token.
Content::const_iterator stretch_of(const Request& request, std::int64_t end_token) {
  return std::ranges::lower_bound(request.content, end_token, {}, &Stretch::end_token);
}

/// Calls `visit(key, first, end)` for the blocks between two positions, a key at a time, for as
/// long as it returns true. With `lookahead`, a block has the key of a token that far after it.
template <class Visit>
void for_each_key(const Request& request, std::int64_t block_tokens, std::int64_t lookahead,
                  std::int64_t first, std::int64_t end, Visit visit) {
  for (auto stretch = stretch_of(request, (first + 1) * block_tokens + lookahead); first < end;
       ++stretch) {
    if (stretch == request.content.end()) {
      visit(private_key(request), first, end);
      return;
    }
    const std::int64_t last = std::min(end, quotient(stretch->end_token - lookahead, block_tokens));
    if (last > first &&
        !visit(stretch->key_under(request.adapter), std::exchange(first, last), last)) {
      return;
    }
  }
}

/// The most tokens, in whole units and up to `limit`, from which the blocks `found` let a group go
/// on: they must include all that the next token reads.
std::int64_t usable_tokens(const KvGroup& group, const BlockRanges& found, std::int64_t limit,
                           std::int64_t unit) {
  // The first token of a chunk reads nothing.
  const std::int64_t step =
      group.kind == KvGroup::Kind::chunked ? std::lcm(unit, group.window_tokens) : 0;
  const std::int64_t least = step > 0 ? limit / step * step : 0;
  for (auto range = found.rbegin(); range != found.rend(); ++range) {
    const std::int64_t tokens = std::min(limit, range->end * group.block_tokens) / unit * unit;
    while (std::next(range) != found.rend() && std::next(range)->end == range->first) {
      ++range;
    }
    if (tokens > range->first * group.block_tokens &&
        group.first_block_after(tokens) >= range->first) {
      return std::max(least, tokens);
    }
  }
  return least;
}

/// The blocks that a group takes to reach `end`, if its blocks so far end at `have`.
/// They are the last ones: it skips those that nothing after `computed` reads.
std::int64_t new_blocks(const KvGroup& group, std::int64_t have, std::int64_t computed,
                        std::int64_t end) {
  const std::int64_t first =
      group.kind == KvGroup::Kind::state ? end - 1 : group.first_block_after(computed);
  return std::max<std::int64_t>(0, end - std::max(have, first));
}

}  // namespace

KvManager::KvManager(const EngineSettings& settings, const KvLayout& layout)
    : settings_(settings),
      layout_(layout),
      is_caching_(settings.enable_prefix_caching && layout.state_blocks == 0),
      pool_(usable_blocks(), is_caching_ ? layout.cpu_blocks : 0) {
  for (const KvGroup& group : layout.groups) {
    slides_ = slides_ || group.kind != KvGroup::Kind::full;
    hit_unit_tokens_ = std::lcm(hit_unit_tokens_, group.block_tokens);
    state_block_tokens_ =
        group.kind == KvGroup::Kind::state ? group.block_tokens : state_block_tokens_;
  }
  if (settings.kv_rules.keeps_radix_tree && is_caching_ && settings.role == PoolRole::both &&
      !slides_ && layout.groups.size() == 1 && layout.cpu_blocks == 0) {
    tree_ = std::make_unique<RadixTree>(hit_unit_tokens_);
  }
  const Speculation& drafts = settings.speculative;
  name_lookahead_tokens_ = settings.kv_rules.drafts_match_next_token &&
                                   drafts.num_speculative_tokens > 0 &&
                                   drafts.method != "draft_model"
                               ? 1
                               : 0;
}

bool KvManager::has_checkpoints(const KvGroup& group) const {
  return settings_.kv_rules.caches_only_checkpoints &&
         (group.kind == KvGroup::Kind::window || group.kind == KvGroup::Kind::state);
}

std::int64_t KvManager::first_kept_block(const Request& request, const KvGroup& group,
                                         std::int64_t computed) const {
  // The latest state that was saved in the output is kept for the next turn of a conversation.
  if (group.kind == KvGroup::Kind::state && has_checkpoints(group) &&
      computed / group.block_tokens > request.input_tokens / group.block_tokens) {
    return computed / group.block_tokens - 1;
  }
  return group.first_block_after(computed);
}

std::int64_t KvManager::cacheable(std::int64_t tokens) const {
  return settings_.kv_rules.caches_only_checkpoints ? tokens - leftover(tokens, hit_unit_tokens_)
                                                    : tokens;
}

bool KvManager::has_state(std::uint64_t key, std::int64_t tokens) const {
  const auto group = std::ranges::find(layout_.groups, KvGroup::Kind::state, &KvGroup::kind);
  const std::int64_t end = tokens / state_block_tokens_;
  BlockRanges found;
  pool_.find(key_in_group(key, group - layout_.groups.begin()), end - 1, end, found);
  return !found.empty();
}

std::int64_t KvManager::longest_hit(const Request& request, std::int64_t limit, Hit& hit) const {
  const auto search = [&](bool is_full) {
    for (std::size_t index = 0; index < layout_.groups.size(); ++index) {
      const KvGroup& group = layout_.groups[index];
      if ((group.kind == KvGroup::Kind::full) != is_full) {
        continue;
      }
      BlockRanges& found = hit.blocks[index];
      for_each_key(request, group.block_tokens, name_lookahead_tokens_, 0,
                   quotient(limit, group.block_tokens),
                   [&](std::uint64_t key, std::int64_t first, std::int64_t end) {
                     pool_.find(key_in_group(key, index), first, end, found);
                     return !is_full || (!found.empty() && found.back().end == end);
                   });
      limit = usable_tokens(group, found, limit, hit_unit_tokens_);
    }
  };
  search(true);
  if (settings_.speculative.num_speculative_tokens > 0 &&
      settings_.kv_rules.drafts_drop_last_hit_block) {
    limit = std::max<std::int64_t>(0, limit - hit_unit_tokens_);
  }
  hit.shared_prefix_tokens = layout_.groups.back().kind == KvGroup::Kind::full ||
                                     !settings_.kv_rules.caches_only_checkpoints
                                 ? limit
                                 : 0;
  search(false);
  // A shorter hit reads earlier blocks of a window, which another group may lack.
  for (std::int64_t before = -1; slides_ && before != limit;) {
    before = limit;
    for (std::size_t index = 0; index < layout_.groups.size(); ++index) {
      limit = usable_tokens(layout_.groups[index], hit.blocks[index], limit, hit_unit_tokens_);
    }
  }
  return limit;
}

KvManager::Hit KvManager::look_up(const Request& request, const BlockTable& table,
                                  std::int64_t known_tokens) const {
  Hit hit;
  if (tree_) {
    const auto found = tree_->find(request, quotient(known_tokens - 1, hit_unit_tokens_));
    return {.tokens = found.blocks * hit_unit_tokens_,
            .shared_blocks = found.held_blocks,
            .unheld_blocks = found.blocks - found.held_blocks};
  }
  if (!is_caching_ || (request.content.empty() && !table.has_private_names)) {
    return hit;
  }
  hit.blocks.resize(layout_.groups.size());
  // The last token is always computed, for its logits.
  hit.tokens = longest_hit(request, (known_tokens - 1) / hit_unit_tokens_ * hit_unit_tokens_, hit);
  trim(hit, hit.tokens);
  if (const auto last = stretch_of(request, hit.tokens + name_lookahead_tokens_);
      last != request.content.end()) {
    hit.is_state_pending =
        std::ranges::count(pending_states_,
                           std::pair(last->key_under(request.adapter), hit.tokens)) > 0;
  }
  return hit;
}

void KvManager::trim(Hit& hit, std::int64_t computed) const {
  hit.shared_blocks = hit.unheld_blocks = 0;
  for (std::size_t index = 0; index < hit.blocks.size(); ++index) {
    const KvGroup& group = layout_.groups[index];
    const std::int64_t first = group.first_block_after(computed);
    const std::int64_t end = quotient(hit.tokens, group.block_tokens);
    for (BlockPool::Range& range : hit.blocks[index]) {
      range = {range.run, std::max(first, range.first), std::min(end, range.end)};
      (range.run->holders > 0 ? hit.shared_blocks : hit.unheld_blocks) +=
          std::max<std::int64_t>(0, range.size());
    }
    std::erase_if(hit.blocks[index], [](const auto& range) { return range.size() <= 0; });
  }
}

std::int64_t KvManager::blocks_to_admit(const Hit& hit, std::int64_t computed, std::int64_t tokens,
                                        bool looks_ahead) const {
  std::int64_t blocks = hit.unheld_blocks + layout_.fixed_blocks();
  for (const KvGroup& group : layout_.groups) {
    blocks += new_blocks(group, quotient(hit.tokens, group.block_tokens), computed,
                         end_block(group, tokens, looks_ahead));
  }
  return blocks;
}

std::int64_t KvManager::blocks_for_whole_prompt(const Hit& hit, std::int64_t tokens) const {
  std::int64_t blocks = hit.unheld_blocks + layout_.fixed_blocks();
  for (const KvGroup& group : layout_.groups) {
    const std::int64_t have = quotient(hit.tokens, group.block_tokens);
    std::int64_t needed = new_blocks(group, have, hit.tokens, end_block(group, tokens, false));
    const bool has_window =
        group.kind == KvGroup::Kind::window || group.kind == KvGroup::Kind::chunked;
    if (has_window && settings_.kv_rules.caps_window_at_admission) {
      // vLLM takes the whole hit from this cap, even the part that has left the window.
      const std::int64_t cap =
          group.peak_blocks(settings_.max_model_len, settings_.window_chunk_tokens());
      needed = std::clamp<std::int64_t>(cap - have, 0, needed);
    }
    blocks += needed;
  }
  return blocks;
}

std::int64_t KvManager::admit(const Request& request, BlockTable& table, const Hit& hit,
                              std::int64_t computed, std::int64_t tokens, bool looks_ahead) {
  if (tree_ && hit.tokens > 0) {
    hold_prefix(table, renew(request, hit.tokens));
  }
  table.groups.resize(layout_.groups.size());
  std::int64_t blocks = layout_.fixed_blocks();
  std::int64_t loaded_tokens = 0;
  for (std::size_t index = 0; index < layout_.groups.size(); ++index) {
    const KvGroup& group = layout_.groups[index];
    std::int64_t loaded = 0;
    if (hit.tokens > 0 && !tree_) {
      for (const BlockPool::Range& range : hit.blocks[index]) {
        loaded += range.run->is_on_cpu ? range.size() : 0;
      }
      for (const BlockPool::Range& range : hit.blocks[index]) {
        table.groups[index].named.push_back(pool_.hold(range));
      }
    }
    const std::int64_t end = end_block(group, tokens, looks_ahead);
    const std::int64_t fresh =
        new_blocks(group, quotient(hit.tokens, group.block_tokens), computed, end);
    table.groups[index].first_unnamed = end - fresh;
    blocks += loaded + fresh;
    loaded_tokens = std::max(loaded_tokens, loaded * group.block_tokens);
  }
  pool_.allocate(blocks);
  table.room_tokens = tokens;
  table.looks_ahead = looks_ahead;
  table.shared_prefix_tokens = hit.shared_prefix_tokens;
  return loaded_tokens;
}

void KvManager::slide(const Request& request, BlockTable& table, std::int64_t computed) {
  for (std::size_t index = 0; slides_ && index < layout_.groups.size(); ++index) {
    const std::int64_t kept = first_kept_block(request, layout_.groups[index], computed);
    BlockTable::Group& blocks = table.groups[index];
    name_blocks(request, table, index, kept, true);
    if (kept > blocks.first_unnamed) {
      pool_.release(kept - std::exchange(blocks.first_unnamed, kept));
    }
    const auto past = std::ranges::lower_bound(blocks.named, kept, {}, &BlockPool::Range::first);
    for (auto range = past; range != blocks.named.begin();) {
      --range;
      pool_.let_go(*range, std::min(range->end, kept));
    }
    blocks.named.erase(blocks.named.begin(),
                       std::find_if(blocks.named.begin(), past, [](const BlockPool::Range& range) {
                         return range.size() > 0;
                       }));
  }
}

std::int64_t KvManager::blocks_to_grow(const BlockTable& table, std::int64_t computed,
                                       std::int64_t tokens) const {
  std::int64_t blocks = 0;
  for (const KvGroup& group : layout_.groups) {
    const std::int64_t more = std::max<std::int64_t>(
        0, end_block(group, tokens, true) - end_block(group, table, computed));
    blocks += group.kind == KvGroup::Kind::state ? std::min<std::int64_t>(more, 1) : more;
  }
  return blocks;
}

void KvManager::grow(const Request& request, BlockTable& table, std::int64_t computed,
                     std::int64_t tokens) {
  const std::int64_t blocks = blocks_to_grow(table, computed, tokens);
  for (std::size_t index = 0; state_block_tokens_ > 0 && index < layout_.groups.size(); ++index) {
    const KvGroup& group = layout_.groups[index];
    const std::int64_t have = group.end_block(table.room_tokens);
    // A chunk of several blocks keeps only the state at its end.
    if (group.kind == KvGroup::Kind::state && group.end_block(tokens) > have + 1) {
      name_blocks(request, table, index, have, true);
      table.groups[index].first_unnamed = group.end_block(tokens) - 1;
    }
  }
  pool_.allocate(blocks);
  table.room_tokens = std::max(table.room_tokens, tokens);
  table.looks_ahead = true;
  if (slides_ || settings_.scheduler_rules.schedules_drafts_as_tokens) {
    note_steady_tokens(request, table);
  }
}

void KvManager::note_steady_tokens(const Request& request, BlockTable& table) const {
  std::int64_t tokens = settings_.max_model_len - 1;
  for (std::size_t index = 0; index < layout_.groups.size(); ++index) {
    const KvGroup& group = layout_.groups[index];
    const BlockTable::Group& blocks = table.groups[index];
    tokens = std::min(
        tokens, group.end_block(table.room_tokens) * group.block_tokens - group.lookahead_tokens);
    if (group.kind != KvGroup::Kind::full) {
      const std::int64_t first =
          blocks.named.empty() ? blocks.first_unnamed : blocks.named[0].first;
      const std::int64_t past = group.tokens_past(first);
      const bool stays = first_kept_block(request, group, past) == first;
      tokens = std::min(tokens, stays ? group.tokens_past(first + 1) - 1 : past);
    }
  }
  table.steady_until_tokens = tokens;
}

void KvManager::name_blocks(const Request& request, BlockTable& table, std::size_t index,
                            std::int64_t end, bool names_private, std::int64_t last_checkpoint) {
  BlockTable::Group& blocks = table.groups[index];
  const KvGroup& group = layout_.groups[index];
  const std::int64_t shared_end =
      request.content.empty()
          ? 0
          : quotient(request.content.back().end_token - name_lookahead_tokens_, group.block_tokens);
  end = names_private ? end : std::min(end, shared_end);
  if (!is_caching_ || tree_ || end <= blocks.first_unnamed) {
    return;
  }
  const auto name_up_to = [&](std::int64_t stop) {
    for_each_key(request, group.block_tokens, name_lookahead_tokens_, blocks.first_unnamed, stop,
                 [&](std::uint64_t key, std::int64_t first, std::int64_t last) {
                   name_or_share(key_in_group(key, index), first, last, blocks.named);
                   return true;
                 });
    blocks.first_unnamed = stop;
    table.has_private_names = table.has_private_names || stop > shared_end;
  };
  const auto skip_to = [&](std::int64_t stop) {
    if (stop > blocks.first_unnamed) {
      blocks.named.push_back({nullptr, std::exchange(blocks.first_unnamed, stop), stop});
    }
  };
  if (!has_checkpoints(group)) {
    return name_up_to(end);
  }
  if (last_checkpoint == 0 && blocks.first_unnamed * group.block_tokens >= request.input_tokens &&
      table.shared_prefix_tokens <= request.input_tokens) {
    return skip_to(end);  // Every checkpoint is behind it.
  }
  // Where the same prompt would hit, a longer one, and one that shares as much as this one did.
  std::array<std::int64_t, 4> checkpoints{
      request.input_tokens - 1, request.input_tokens, table.shared_prefix_tokens,
      last_checkpoint > request.input_tokens ? last_checkpoint : 0};
  std::ranges::sort(checkpoints);
  for (const std::int64_t checkpoint : checkpoints) {
    const std::int64_t tokens = cacheable(checkpoint);
    skip_to(std::min(end, group.first_block_after(tokens)));
    if (const std::int64_t stop = std::min(end, quotient(tokens, group.block_tokens));
        stop > blocks.first_unnamed) {
      name_up_to(stop);
    }
  }
  skip_to(end);
}

void KvManager::name_or_share(std::uint64_t key, std::int64_t first, std::int64_t end,
                              BlockRanges& named) {
  BlockRanges found;
  if (!settings_.kv_rules.keeps_duplicate_blocks) {
    pool_.find(key, first, end, found);
  }
  std::int64_t spare = 0;
  for (const BlockPool::Range& range : found) {
    spare += range.run->is_on_cpu ? 0 : range.size();
  }
  for (const BlockPool::Range& range : found) {
    if (range.first > first) {
      named.push_back(pool_.name(key, first, range.first));
    }
    named.push_back(pool_.hold(range));
    first = range.end;
  }
  if (end > first) {
    named.push_back(pool_.name(key, first, end));
    if (settings_.kv_rules.hides_older_duplicates) {
      pool_.hide_older(named.back());
    }
  }
  pool_.release(spare);
}

void KvManager::hold_prefix(BlockTable& table, RadixTree::Node* prefix) {
  const std::int64_t held_before = tree_->held_blocks();
  tree_->hold(prefix, 1);
  tree_->hold(std::exchange(table.prefix, prefix), -1);
  const std::int64_t taken = tree_->held_blocks() - held_before;
  pool_.release(std::max<std::int64_t>(0, -taken));
  pool_.allocate(std::max<std::int64_t>(0, taken));
}

void KvManager::add_to_tree(const Request& request, BlockTable& table, std::int64_t tokens) {
  std::int64_t& first_own = table.groups[0].first_unnamed;
  const std::int64_t end = std::max(first_own, quotient(tokens, hit_unit_tokens_));
  RadixTree::Node* const prefix = tree_->insert(request, end);
  // The end of the prompt is made the end of a node, so that the output is evicted apart from it.
  if (const std::int64_t prompt_end = quotient(request.input_tokens, hit_unit_tokens_);
      prompt_end < end) {
    tree_->match(request, prompt_end);
  }
  pool_.release(end - std::exchange(first_own, end));
  hold_prefix(table, prefix);
}

void KvManager::publish(const Request& request, BlockTable& table, std::int64_t computed) {
  if (tree_) {
    return add_to_tree(request, table, computed);
  }
  if (request.content.empty()) {
    return;
  }
  if (const auto last = stretch_of(request, computed + name_lookahead_tokens_);
      state_block_tokens_ > 0 && last != request.content.end()) {
    const std::uint64_t key = last->key_under(request.adapter);
    if (!settings_.kv_rules.caches_only_checkpoints || !has_state(key, computed)) {
      pending_states_.emplace_back(key, computed);
    }
  }
  for (std::size_t index = 0; index < layout_.groups.size(); ++index) {
    name_blocks(request, table, index,
                quotient(cacheable(computed), layout_.groups[index].block_tokens), false);
  }
}

void KvManager::release(const Request& request, BlockTable& table, std::int64_t computed,
                        std::int64_t cached, bool returns) {
  const bool has_blocks = !table.groups.empty();
  if (tree_ && has_blocks) {
    if (!returns) {
      add_to_tree(request, table, cached);
    }
    hold_prefix(table, nullptr);
  }
  pool_.release(has_blocks ? layout_.fixed_blocks() : 0,
                settings_.kv_rules.reuses_partial_blocks_first);
  for (std::size_t index = 0; index < table.groups.size(); ++index) {
    const KvGroup& group = layout_.groups[index];
    BlockTable::Group& blocks = table.groups[index];
    const std::int64_t full_end = std::min(quotient(cacheable(cached), group.block_tokens),
                                           end_block(group, table, computed));
    // A state is also cached where the output last filled a block.
    name_blocks(request, table, index, full_end, returns || has_checkpoints(group),
                group.kind == KvGroup::Kind::state ? cached : 0);
    const std::int64_t first_partial = std::max(full_end, blocks.first_unnamed);
    pool_.release(end_block(group, table, computed) - first_partial,
                  settings_.kv_rules.reuses_partial_blocks_first);
    pool_.release(first_partial - blocks.first_unnamed);
    for (; !blocks.named.empty(); blocks.named.pop_back()) {
      pool_.let_go(blocks.named.back(), blocks.named.back().end);
    }
  }
  table.groups.clear();
  table.room_tokens = table.steady_until_tokens = 0;
  for (std::size_t index = 0; !returns && table.has_private_names && index < layout_.groups.size();
       ++index) {
    pool_.forget(key_in_group(private_key(request), index));
  }
}

std::int64_t KvManager::held_blocks(const BlockTable& table, std::int64_t computed) const {
  std::int64_t blocks = table.groups.empty() ? 0 : layout_.fixed_blocks();
  blocks += table.prefix != nullptr ? table.prefix->end : 0;
  for (std::size_t index = 0; index < table.groups.size(); ++index) {
    blocks += end_block(layout_.groups[index], table, computed) - table.groups[index].first_unnamed;
    for (const BlockPool::Range& range : table.groups[index].named) {
      blocks += range.size();
    }
  }
  return blocks;
}

}  // namespace orrery
