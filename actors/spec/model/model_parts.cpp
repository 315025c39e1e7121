#include "spec/model/model_parts.hpp"

#include <algorithm>

namespace orrery {

ModelShape layers_of(const ModelShape& model, std::int64_t first, std::int64_t count) {
  ModelShape part = model;
  part.layers = count;
  for (LayerGroup& group : part.groups) {
    std::erase_if(group.layers,
                  [&](std::int64_t layer) { return layer < first || layer >= first + count; });
  }
  std::erase_if(part.groups, [](const LayerGroup& group) { return group.layers.empty(); });
  return part;
}

std::optional<Drafter> drafter_of(const ModelShape& model, const EngineSettings& settings) {
  if (settings.speculative.num_speculative_tokens == 0) {
    return std::nullopt;
  }
  LayerGroup layer = model.default_layer;
  layer.layers = {model.layers};
  const Mlp sparse = model.expert_mlp();
  if (settings.speculative.method == "mtp" && sparse.has_experts()) {
    layer.mlp = sparse;
  } else if (layer.mlp.intermediate_size == 0) {
    layer.mlp.intermediate_size =
        sparse.experts.active * sparse.experts.intermediate_size + sparse.intermediate_size;
  }
  ModelShape shape = model;
  shape.layers = 1;
  shape.groups = {layer};
  shape.vision_parameters = 0;
  shape.tied_embeddings = true;
  const GpuShard shard = shard_of(shape, settings);
  const Matrix joint =
      unquantized_matrix(2 * model.hidden_size, model.hidden_size, shard.activation_element_bytes);
  // In a pipeline the model's embedding table is on another stage, so the drafter loads its own.
  const std::int64_t shared_bytes = settings.pipeline_parallel_size > 1 ? 0 : shard.lm_head.bytes();
  return Drafter{shape, shard, joint, shard.weights_bytes - shared_bytes + joint.bytes()};
}

}  // namespace orrery
