#include "cost/memory/kv_groups.hpp"

#include <algorithm>

#include "spec/model/gpu_shard.hpp"

namespace orrery {
namespace {

std::int64_t divided_up(std::int64_t amount, std::int64_t unit) {
  return (amount + unit - 1) / unit;
}

/// As in vLLM: the layers of the rarest kind, or of the commonest if the two are close.
std::int64_t layers_in_a_group(const GpuShard& shard) {
  const auto kinds = {shard.full_attention.layers, shard.window_attention.layers,
                      shard.linear_attention.layers};
  const std::int64_t most = std::max(kinds);
  std::int64_t fewest = most;
  for (const std::int64_t layers : kinds) {
    fewest = layers > 0 ? std::min(fewest, layers) : fewest;
  }
  return 2 * most < 3 * fewest ? most : fewest;
}

/// Whether each kind of layer has groups of its own, which vLLM calls its hybrid KV cache manager.
/// In older releases a KV connector turns that off.
bool separates_kinds(const ModelShape& model, const EngineSettings& settings) {
  const KvRules& rules = settings.kv_rules;
  if (model.window_attention.chunked &&
      (!rules.frees_chunked_blocks || settings.speculative.num_speculative_tokens > 0)) {
    return false;
  }
  return rules.frees_window_blocks &&
         (!settings.has_kv_connector() || rules.frees_window_blocks_with_connector);
}

}  // namespace

KvGroups kv_groups(const ModelShape& model, const EngineSettings& settings) {
  const std::int64_t drafts = settings.speculative.num_speculative_tokens;
  // The drafter caches as one more layer of full attention.
  ModelShape cached = model;
  cached.layers += drafts > 0 ? 1 : 0;
  const GpuShard shard = shard_of(cached, settings);
  const AttentionLayers& full = shard.full_attention;
  const AttentionLayers& window = shard.window_attention;
  const AttentionLayers& linear = shard.linear_attention;
  KvLayout layout{.window_tokens = window.window_tokens};
  const auto add = [&](KvGroup::Kind kind, std::int64_t count, std::int64_t block_tokens) {
    // Any larger block holds a whole request just the same.
    layout.groups.insert(layout.groups.end(), count,
                         {kind, std::min(block_tokens, settings.max_model_len + drafts),
                          window.window_tokens, kind == KvGroup::Kind::state ? 0 : drafts});
  };
  if (!separates_kinds(model, settings)) {
    const std::int64_t block_bytes = settings.block_size * shard.kv_bytes_per_token;
    add(KvGroup::Kind::full, 1, settings.block_size);
    layout.state_blocks = divided_up(linear.layers * linear.state_bytes, block_bytes);
    layout.draft_state_blocks = drafts * layout.state_blocks;
    return {layout, block_bytes, 1, 1 / static_cast<double>(settings.block_size)};
  }
  // Blocks are all one size, so those of a kind with narrower heads hold more tokens.
  const std::int64_t token_bytes = std::max(full.kv_bytes_per_token, window.kv_bytes_per_token);
  const auto block_tokens = [&](const AttentionLayers& kind) {
    return settings.block_size * (kind.layers > 0 ? token_bytes / kind.kv_bytes_per_token : 1);
  };
  const std::int64_t layers = layers_in_a_group(shard);
  const auto groups_of = [&](const AttentionLayers& kind) {
    return divided_up(kind.layers, layers);
  };
  const std::int64_t states =
      groups_of(linear) * divided_up(linear.state_bytes, settings.block_size * token_bytes);
  add(model.window_attention.chunked ? KvGroup::Kind::chunked : KvGroup::Kind::window,
      groups_of(window), block_tokens(window));
  add(KvGroup::Kind::state, settings.enable_prefix_caching ? states : 0, settings.block_size);
  add(KvGroup::Kind::full, groups_of(full), block_tokens(full));
  layout.state_blocks = settings.enable_prefix_caching ? 0 : states;
  layout.draft_state_blocks = drafts * states;
  const AttentionLayers& loaded = full.layers > 0 ? full : window;
  return {layout, layers * settings.block_size * token_bytes,
          groups_of(full) + groups_of(window) + states,
          static_cast<double>(groups_of(loaded)) / static_cast<double>(block_tokens(loaded))};
}

}  // namespace orrery
