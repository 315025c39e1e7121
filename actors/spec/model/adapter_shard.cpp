#include "spec/model/adapter_shard.hpp"

#include <algorithm>

namespace orrery {

std::vector<AdapterMatrices> adapter_shard(const ModelShape& model,
                                           const EngineSettings& settings) {
  const GpuShard shard = shard_of(model, settings);
  const std::int64_t rank = settings.max_lora_rank;
  std::vector<AdapterMatrices> pairs;
  const auto add = [&](const Matrix& base, std::int64_t layers, std::int64_t slices,
                       std::int64_t experts = 0, double uses_per_token = 1) {
    pairs.push_back({layers, slices,
                     unquantized_matrix(base.inputs, slices * rank, shard.activation_element_bytes),
                     unquantized_matrix(rank, base.outputs, shard.activation_element_bytes),
                     experts, uses_per_token});
  };
  for (const MixerLayers& mixer : shard.mixers) {
    // Q, K and V; or in MLA, the query's latent and the cache's.
    const std::int64_t fused = mixer.latent_key_dim > 0 ? 2 : 3;
    for (const Matrix& projection : mixer.projections) {
      add(projection, mixer.layers, &projection == &mixer.projections.front() ? fused : 1);
    }
  }
  const std::int64_t up_slices = model.gated_mlp ? 2 : 1;
  for (const MlpLayers& mlp : shard.mlps) {
    add(mlp.up, mlp.layers, up_slices);
    add(mlp.down, mlp.layers, 1);
  }
  for (const ExpertLayers& experts : shard.experts) {
    // The experts also serve the tokens of the other data-parallel ranks.
    const double uses = static_cast<double>(experts.active * settings.data_parallel_size) /
                        static_cast<double>(experts.spread);
    add(experts.up, experts.layers, up_slices, experts.held(), uses);
    add(experts.down, experts.layers, 1, experts.held(), uses);
  }
  return pairs;
}

std::int64_t adapter_bytes(const ModelShape& model, const EngineSettings& settings) {
  std::int64_t bytes = 0;
  for (const AdapterMatrices& pair : adapter_shard(model, settings)) {
    bytes += pair.layers * std::max<std::int64_t>(1, pair.experts) *
             (pair.shrink.bytes() + pair.expand.bytes());
  }
  return bytes;
}

}  // namespace orrery
