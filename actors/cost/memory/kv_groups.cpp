#include "cost/memory/kv_groups.hpp"

#include <algorithm>

#include "spec/model/model_parts.hpp"

namespace orrery {
namespace {

std::int64_t divided_up(std::int64_t amount, std::int64_t unit) {
  return (amount + unit - 1) / unit;
}

/// Layers that cache alike, whatever their weights. Sizes are those of one layer on one GPU.
struct CacheKind {
  std::int64_t layers = 0;
  Retention retention = Retention::full;
  std::int64_t window_tokens = 0;
  std::int64_t token_bytes = 0;
  std::int64_t state_bytes = 0;

  bool operator==(const CacheKind&) const = default;
};

/// The drafter's layer is among them. They are in the order of their `Retention`.
std::vector<CacheKind> cache_kinds(const ModelShape& model, const EngineSettings& settings) {
  std::vector<MixerLayers> mixers = shard_of(model, settings).mixers;
  if (const auto drafter = drafter_of(model, settings)) {
    mixers.push_back(drafter->shard.mixers.front());
  }
  std::vector<CacheKind> kinds;
  for (const MixerLayers& mixer : mixers) {
    add_layers(
        kinds,
        {0, mixer.retention, mixer.window_tokens, mixer.kv_bytes_per_token, mixer.state_bytes},
        mixer.layers);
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
  const auto add = [&](Retention retention, std::int64_t count, std::int64_t block_tokens) {
    // Any larger block holds a whole request just the same.
    layout.groups.insert(layout.groups.end(), count,
                         {retention, std::min(block_tokens, settings.max_model_len + drafts),
                          layout.window_tokens, retention == Retention::state ? 0 : drafts});
  };
  if (!separates_kinds(model, settings)) {
    std::int64_t state_bytes = 0;
    for (const CacheKind& kind : kinds) {
      groups.block_bytes += settings.block_size * kind.layers * kind.token_bytes;
      state_bytes += kind.layers * kind.state_bytes;
    }
    add(Retention::full, 1, settings.block_size);
    layout.state_blocks = divided_up(state_bytes, groups.block_bytes);
    layout.draft_state_blocks = drafts * layout.state_blocks;
    groups.count = 1;
    groups.loaded_blocks_per_token = 1 / static_cast<double>(settings.block_size);
    return groups;
  }
  const std::int64_t layers = layers_in_a_group(kinds);
  const std::int64_t widest_bytes =
      std::ranges::max(kinds, {}, &CacheKind::token_bytes).token_bytes;
  groups.block_bytes = layers * settings.block_size * widest_bytes;
  for (const CacheKind& kind : kinds) {
    std::int64_t count = divided_up(kind.layers, layers);
    if (kind.retention == Retention::state) {
      count *= divided_up(kind.state_bytes, settings.block_size * widest_bytes);
      add(kind.retention, settings.enable_prefix_caching ? count : 0, settings.block_size);
      layout.state_blocks += settings.enable_prefix_caching ? 0 : count;
      layout.draft_state_blocks += drafts * count;
    } else {
      // Blocks are all one size, so those of a kind with narrower heads hold more tokens.
      const std::int64_t block_tokens = settings.block_size * (widest_bytes / kind.token_bytes);
      add(kind.retention, count, block_tokens);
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
