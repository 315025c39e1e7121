#include "tests/lp/engine/plain_cache.hpp"

namespace orrery::test {
namespace {

constexpr std::uint64_t first_private_key = 1'000'000'000'000'000'000;

Count whole_blocks(Count tokens, const KvGroup& group) {
  return (tokens + group.block_tokens - 1) / group.block_tokens;
}

}  // namespace

Count PlainTable::size() const {
  Count blocks = std::ssize(fixed);
  for (const auto& group : groups) {
    blocks += std::ssize(group) - std::ranges::count(group, nullptr);
  }
  return blocks;
}

Count PlainCache::least_blocks(Count tokens) const {
  Count blocks = kv_.state_blocks + kv_.draft_state_blocks;
  for (const KvGroup& group : kv_.groups) {
    const Count kept =
        group.kind != KvGroup::Kind::full ? std::min(tokens, group.window_tokens) : tokens;
    blocks +=
        group.kind == KvGroup::Kind::state ? 1 : whole_blocks(kept + group.lookahead_tokens, group);
  }
  return blocks;
}

Count PlainCache::state_block_tokens() const {
  const auto state = std::ranges::find(kv_.groups, KvGroup::Kind::state, &KvGroup::kind);
  return state == kv_.groups.end() ? 0 : state->block_tokens;
}

PlainBlocks::Name PlainCache::name_of(const Request& request, std::size_t group,
                                      Count block) const {
  const Count last_token = (block + 1) * kv_.groups[group].block_tokens - 1 + name_lookahead();
  for (const Stretch& stretch : request.content) {
    if (last_token < stretch.end_token) {
      return {stretch.key + request.adapter, group, block};
    }
  }
  return {first_private_key + request.id, group, block};
}

Count PlainCache::first_read(std::size_t group, Count computed) const {
  const KvGroup& kind = kv_.groups[group];
  if (kind.kind == KvGroup::Kind::chunked) {
    return computed / kind.window_tokens * kind.window_tokens / kind.block_tokens;
  }
  const Count skipped = kind.kind == KvGroup::Kind::full    ? 0
                        : kind.kind == KvGroup::Kind::state ? computed - 1
                                                            : computed - kind.window_tokens + 1;
  return std::max<Count>(0, skipped) / kind.block_tokens;
}

Count PlainCache::whole_prefix(Count tokens) const {
  while (std::ranges::any_of(
      kv_.groups, [&](const KvGroup& group) { return tokens % group.block_tokens != 0; })) {
    --tokens;
  }
  return tokens;
}

bool PlainCache::has_checkpoints(std::size_t group) const {
  const KvGroup::Kind kind = kv_.groups[group].kind;
  return settings_.kv_rules.caches_only_checkpoints &&
         (kind == KvGroup::Kind::window || kind == KvGroup::Kind::state);
}

bool PlainCache::is_cached(const Request& request, const PlainTable& table, std::size_t group,
                           Count block) const {
  const auto is_read_at = [&](Count checkpoint) {
    const Count tokens = whole_prefix(checkpoint);
    return block >= first_read(group, tokens) && block < tokens / kv_.groups[group].block_tokens;
  };
  return !has_checkpoints(group) || is_read_at(request.input_tokens - 1) ||
         is_read_at(request.input_tokens) || std::ranges::any_of(table.checkpoints, is_read_at);
}

bool PlainCache::has_prefix(const Request& request, Count tokens, bool of_full_groups) const {
  for (std::size_t group = 0; group < kv_.groups.size(); ++group) {
    const Count size = kv_.groups[group].block_tokens;
    if (tokens % size != 0) {
      return false;
    }
    if ((kv_.groups[group].kind == KvGroup::Kind::full) != of_full_groups) {
      continue;
    }
    for (Count block = tokens / size - 1; block >= first_read(group, tokens); --block) {
      if (!pool_.find(name_of(request, group, block))) {
        return false;
      }
    }
  }
  return true;
}

std::pair<Count, Count> PlainCache::hit_tokens(const Request& request, Count known) const {
  Count tokens = caches() ? known - 1 : 0;
  while (!has_prefix(request, tokens, true)) {
    --tokens;
  }
  if (settings_.speculative.num_speculative_tokens > 0 &&
      settings_.kv_rules.drafts_drop_last_hit_block) {
    while (tokens > 0 && !has_prefix(request, --tokens, true)) {
    }
  }
  const Count of_full_groups = tokens;
  while (!has_prefix(request, tokens, false)) {
    --tokens;
  }
  return {of_full_groups, tokens};
}

PlainTable PlainCache::hit_table(const Request& request, Count tokens, Count computed) const {
  PlainTable hit;
  for (std::size_t group = 0; group < kv_.groups.size(); ++group) {
    auto& blocks = hit.groups.emplace_back(first_read(group, computed));
    while (std::ssize(blocks) < tokens / kv_.groups[group].block_tokens) {
      blocks.push_back(pool_.find(name_of(request, group, std::ssize(blocks))));
    }
  }
  return hit;
}

bool PlainCache::is_pending(const Request& request, Count tokens) const {
  return std::ranges::any_of(saved_now_, [&](const PlainBlocks::Name& saved) {
    return saved == name_of(request, std::get<1>(saved), tokens / state_block_tokens() - 1);
  });
}

std::pair<Count, Count> PlainCache::places_for(const PlainTable& table, std::size_t group,
                                               Count computed, Count tokens,
                                               bool looks_ahead) const {
  const KvGroup& kind = kv_.groups[group];
  const Count end = whole_blocks(
      settings_.scheduler_rules.schedules_drafts_as_tokens
          ? std::min(tokens + (looks_ahead ? kind.lookahead_tokens : 0), settings_.max_model_len)
          : tokens + kind.lookahead_tokens,
      kind);
  const Count first = kind.kind == KvGroup::Kind::state ? end - 1 : first_read(group, computed);
  return {std::max(first, std::ssize(table.groups[group])), end};
}

Count PlainCache::missing(const PlainTable& table, Count computed, Count tokens, bool is_capped,
                          bool looks_ahead) const {
  Count blocks = kv_.state_blocks + kv_.draft_state_blocks - std::ssize(table.fixed);
  for (std::size_t group = 0; group < kv_.groups.size(); ++group) {
    const KvGroup& kind = kv_.groups[group];
    auto [first, end] = places_for(table, group, computed, tokens, looks_ahead);
    if (is_capped && kind.kind == KvGroup::Kind::window) {
      const Count most = kind.window_tokens - 1 + settings_.window_chunk_tokens();
      end = std::min(end, whole_blocks(std::min(most, settings_.max_model_len), kind) + 1);
    }
    if (is_capped && kind.kind == KvGroup::Kind::chunked) {
      const Count most = kind.window_tokens + settings_.window_chunk_tokens();
      end = std::min(end, whole_blocks(std::min(most, settings_.max_model_len), kind));
    }
    blocks += std::max<Count>(0, end - first);
  }
  return blocks;
}

Count PlainCache::unused(const PlainTable& hit) {
  Count blocks = 0;
  for (const auto& group : hit.groups) {
    blocks += std::ranges::count_if(group, [](const auto& one) { return one && one->users == 0; });
  }
  return blocks;
}

Count PlainCache::use(const PlainTable& hit) {
  Count loaded_blocks = 0;
  Count loaded_tokens = 0;
  for (std::size_t group = 0; group < kv_.groups.size(); ++group) {
    const Count loaded = std::ranges::count_if(
        hit.groups[group], [&](const auto& block) { return block && !pool_.use(block); });
    loaded_blocks += loaded;
    loaded_tokens = std::max(loaded_tokens, loaded * kv_.groups[group].block_tokens);
  }
  for (; loaded_blocks > 0; --loaded_blocks) {
    pool_.take();
  }
  return loaded_tokens;
}

void PlainCache::allocate(const Request& request, PlainTable& table, Count computed, Count tokens,
                          bool looks_ahead) {
  while (std::ssize(table.fixed) < kv_.state_blocks + kv_.draft_state_blocks) {
    table.fixed.push_back(pool_.take());
  }
  for (std::size_t group = 0; group < kv_.groups.size(); ++group) {
    auto& blocks = table.groups[group];
    const auto [first, end] = places_for(table, group, computed, tokens, looks_ahead);
    if (first > std::ssize(blocks)) {
      name(request, table, group, std::ssize(blocks), true);
    }
    while (std::ssize(blocks) < end) {
      blocks.push_back(std::ssize(blocks) < first ? nullptr : pool_.take());
    }
  }
}

void PlainCache::name(const Request& request, PlainTable& table, std::size_t group, Count end,
                      bool names_private) {
  for (Count place = 0; caches() && place < end; ++place) {
    PlainBlocks::Block& block = table.groups[group][place];
    if (!block || block->name) {
      continue;
    }
    const PlainBlocks::Name name = name_of(request, group, place);
    if (std::get<0>(name) >= first_private_key && !names_private) {
      return;
    }
    if (place < std::exchange(table.decided[group], std::max(table.decided[group], place + 1)) ||
        !is_cached(request, table, group, place)) {
      continue;
    }
    const PlainBlocks::Block twin = pool_.find(name);
    if (!twin || settings_.kv_rules.keeps_duplicate_blocks) {
      pool_.give_name(block, name);
      continue;
    }
    // Its own block is freed, unless the twin needs that place on the GPU.
    if (pool_.use(twin)) {
      pool_.stop_using(block);
    }
    block = twin;
  }
}

void PlainCache::slide(const Request& request, PlainTable& table, Count computed) {
  for (std::size_t group = 0; group < kv_.groups.size(); ++group) {
    Count kept = first_read(group, computed);
    if (const Count size = kv_.groups[group].block_tokens;
        has_checkpoints(group) && kv_.groups[group].kind == KvGroup::Kind::state &&
        computed / size * size > request.input_tokens) {
      kept = computed / size - 1;
    }
    name(request, table, group, kept, true);
    for (Count place = kept - 1; place >= 0; --place) {
      const PlainBlocks::Block block = std::exchange(table.groups[group][place], nullptr);
      pool_.stop_using(block, has_checkpoints(group) && block && !block->name);
    }
  }
}

void PlainCache::publish(const Request& request, PlainTable& table, Count tokens) {
  for (std::size_t group = 0; group < kv_.groups.size(); ++group) {
    const KvGroup& kind = kv_.groups[group];
    const PlainBlocks::Name last = name_of(request, group, tokens / kind.block_tokens - 1);
    if (kind.kind == KvGroup::Kind::state && tokens % kind.block_tokens == 0 &&
        !(has_checkpoints(group) && pool_.find(last))) {
      saved_now_.push_back(last);
    }
    name(request, table, group, cacheable(tokens) / kind.block_tokens, false);
  }
}

void PlainCache::release(const Request& request, PlainTable& table, Count cached_tokens,
                         bool returns) {
  const bool partial_goes_first = settings_.kv_rules.reuses_partial_blocks_first;
  for (const PlainBlocks::Block& block : table.fixed) {
    pool_.stop_using(block, partial_goes_first);
  }
  for (std::size_t group = 0; group < table.groups.size(); ++group) {
    const Count full = cacheable(cached_tokens) / kv_.groups[group].block_tokens;
    if (kv_.groups[group].kind == KvGroup::Kind::state && cached_tokens > request.input_tokens) {
      table.checkpoints.push_back(cached_tokens);
    }
    name(request, table, group, full, returns || has_checkpoints(group));
    for (Count place = std::ssize(table.groups[group]) - 1; place >= 0; --place) {
      const PlainBlocks::Block& block = table.groups[group][place];
      pool_.stop_using(block, partial_goes_first && (place >= full || has_checkpoints(group)) &&
                                  block && !block->name);
    }
  }
  table = {};
}

}  // namespace orrery::test
