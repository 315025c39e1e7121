#include "cost/memory/kv_groups.hpp"

#include <algorithm>

#include "spec/model/model_parts.hpp"

namespace orrery {
namespace {

std::int64_t divided_up(std::int64_t amount, std::int64_t unit) {
  return (amount + unit - 1) / unit;
}

/// Layers that keep the same part of a context. Sizes are those on one GPU.
struct CacheKind {
  std::int64_t layers = 0;
  Retention retention = Retention::full;
  std::int64_t window_tokens = 0;
  /// Over all of its layers.
  std::int64_t all_token_bytes = 0;
  std::int64_t all_state_bytes = 0;

  /// Of its mean layer.
  std::int64_t token_bytes() const { return divided_up(all_token_bytes, layers); }
  std::int64_t state_bytes() const { return divided_up(all_state_bytes, layers); }
};

/// The drafter's layers are among them. They are in the order of their `Retention`.
std::vector<CacheKind> cache_kinds(const ModelShape& model, const EngineSettings& settings) {
  std::vector<MixerLayers> mixers = shard_of(model, settings).mixers;
  if (const auto drafter = drafter_of(model, settings)) {
    std::ranges::copy(drafter->shard.mixers, std::back_inserter(mixers));
  }
  std::vector<CacheKind> kinds;
  for (const MixerLayers& mixer : mixers) {
    if (mixer.kv_bytes_per_token + mixer.state_bytes == 0) {
      continue;
    }
    // A limit on the tokens that are chosen frees none of the others.
    const std::int64_t window = mixer.retention == Retention::full ? 0 : mixer.window_tokens;
    auto kind = std::ranges::find_if(kinds, [&](const CacheKind& other) {
      return other.retention == mixer.retention && other.window_tokens == window;
    });
    kind = kind != kinds.end() ? kind : kinds.insert(kind, {0, mixer.retention, window});
    kind->layers += mixer.layers;
    kind->all_token_bytes += mixer.layers * mixer.kv_bytes_per_token;
    kind->all_state_bytes += mixer.layers * mixer.state_bytes;
  }
  std::ranges::stable_sort(kinds, {}, &CacheKind::retention);
  return kinds;
}

/// As in vLLM: the layers of the rarest kind, or of the commonest if the two are close.
std::int64_t layers_in_a_group(const std::vector<CacheKind>& kinds) {
  const auto [fewest, most] = std::ranges::minmax(kinds, {}, &CacheKind::layers);
  return 2 * most.layers < 3 * fewest.layers ? most.layers : fewest.layers;
}

/// Whether each kind of layer has groups of its own, which vLLM calls its hybrid KV cache manager.
/// In older releases a KV connector turns that off.
bool separates_kinds(const ModelShape& model, const EngineSettings& settings) {
  const KvRules& rules = settings.kv_rules;
  if (model.layers_keeping(Retention::chunked) > 0 &&
      (!rules.frees_chunked_blocks || settings.speculative.num_speculative_tokens > 0)) {
    return false;
  }
  return rules.frees_window_blocks &&
         (!settings.has_kv_connector() || rules.frees_window_blocks_with_connector);
}

}  // namespace

KvGroups kv_groups(const ModelShape& model, const EngineSettings& settings) {
  const std::int64_t drafts = settings.speculative.num_speculative_tokens;
  const std::vector<CacheKind> kinds = cache_kinds(model, settings);
  KvGroups groups{.layout = {.window_tokens = model.window_tokens()}};
  KvLayout& layout = groups.layout;
  const auto add = [&](const CacheKind& kind, std::int64_t count, std::int64_t block_tokens) {
    // Any larger block holds a whole request just the same.
    layout.groups.insert(layout.groups.end(), count,
                         {kind.retention, std::min(block_tokens, settings.max_model_len + drafts),
                          kind.window_tokens, kind.retention == Retention::state ? 0 : drafts});
  };
  if (kinds.back().retention == Retention::full || !separates_kinds(model, settings)) {
    std::int64_t state_bytes = 0;
    std::int64_t recurrent_bytes = 0;
    for (const CacheKind& kind : kinds) {
      groups.block_bytes += settings.block_size * kind.all_token_bytes;
      state_bytes += kind.all_state_bytes;
      recurrent_bytes += kind.retention == Retention::state ? kind.all_state_bytes : 0;
    }
    add({}, 1, settings.block_size);
    layout.state_blocks = divided_up(state_bytes, groups.block_bytes);
    layout.draft_state_blocks = drafts * divided_up(recurrent_bytes, groups.block_bytes);
    groups.count = 1;
    groups.loaded_blocks_per_token = 1 / static_cast<double>(settings.block_size);
    return groups;
  }
  const std::int64_t layers = layers_in_a_group(kinds);
  const std::int64_t widest_bytes =
      std::ranges::max(kinds, {}, &CacheKind::token_bytes).token_bytes();
  groups.block_bytes = layers * settings.block_size * widest_bytes;
  for (const CacheKind& kind : kinds) {
    std::int64_t count = divided_up(kind.layers, layers);
    if (kind.retention == Retention::state) {
      count *= divided_up(kind.state_bytes(), settings.block_size * widest_bytes);
      add(kind, settings.enable_prefix_caching ? count : 0, settings.block_size);
      layout.state_blocks += settings.enable_prefix_caching ? 0 : count;
      layout.draft_state_blocks += drafts * count;
    } else {
      // Blocks are all one size, so those of a kind with narrower heads hold more tokens.
      const std::int64_t block_tokens =
          settings.block_size * (widest_bytes / std::max<std::int64_t>(1, kind.token_bytes()));
      add(kind, count, block_tokens);
      // A hit loads the layers that keep the most.
      if (kind.retention == kinds.front().retention) {
        groups.loaded_blocks_per_token +=
            static_cast<double>(count) / static_cast<double>(block_tokens);
      }
    }
    groups.count += count;
  }
  // A request releases the blocks of its full layers last.
  std::stable_partition(layout.groups.begin(), layout.groups.end(),
                        [](const KvGroup& group) { return group.kind != Retention::full; });
  return groups;
}

}  // namespace orrery
