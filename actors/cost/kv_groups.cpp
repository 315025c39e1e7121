#include "cost/kv_groups.hpp"

#include <algorithm>
#include <numeric>

#include "spec/gpu_shard.hpp"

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

}  // namespace

KvGroups kv_groups(const ModelShape& model, const EngineSettings& settings) {
  // The drafter caches as one more layer of full attention.
  ModelShape cached = model;
  cached.layers += settings.speculative.num_speculative_tokens > 0 ? 1 : 0;
  const GpuShard shard = shard_of(cached, settings);
  const AttentionLayers& window = shard.window_attention;
  const AttentionLayers& linear = shard.linear_attention;
  KvLayout layout{.window_tokens = window.window_tokens};
  if (!settings.kv_rules.frees_window_blocks) {
    const std::int64_t block_bytes = settings.block_size * shard.kv_bytes_per_token;
    layout.state_blocks = divided_up(linear.layers * linear.state_bytes, block_bytes);
    return {layout, block_bytes, 1};
  }
  // Blocks are all one size, so a kind of layer with wider heads takes several for the same tokens.
  const std::int64_t token_bytes =
      std::gcd(shard.full_attention.kv_bytes_per_token, window.kv_bytes_per_token);
  const std::int64_t layers = layers_in_a_group(shard);
  const auto groups_of = [&](const AttentionLayers& kind) {
    return divided_up(kind.layers, layers) * (kind.kv_bytes_per_token / token_bytes);
  };
  layout.full_groups = groups_of(shard.full_attention);
  layout.window_groups = groups_of(window);
  layout.state_blocks = divided_up(linear.layers, layers) *
                        divided_up(linear.state_bytes, settings.block_size * token_bytes);
  return {layout, layers * settings.block_size * token_bytes,
          layout.full_groups + layout.window_groups + layout.state_blocks};
}

}  // namespace orrery
