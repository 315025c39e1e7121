#include "spec/model/model_parts.hpp"

#include <algorithm>

namespace orrery {

ModelShape layers_of(const ModelShape& model, std::int64_t first, std::int64_t count) {
  const std::int64_t bounded = model.window_attention.layers + model.linear_attention.layers;
  const auto bounded_before = [&](std::int64_t layer) { return bounded * layer / model.layers; };
  const auto windows_before = [&](std::int64_t layer) {
    return bounded == 0 ? 0 : model.window_attention.layers * bounded_before(layer) / bounded;
  };
  const auto experts_before = [&](std::int64_t layer) {
    return model.dense_layers() < model.experts.layers
               ? std::max<std::int64_t>(0, layer - model.dense_layers())
               : model.experts.layers * layer / model.layers;
  };
  const auto among = [&](const auto& before) { return before(first + count) - before(first); };
  ModelShape part = model;
  part.layers = count;
  part.window_attention.layers = among(windows_before);
  part.linear_attention.layers = among(bounded_before) - among(windows_before);
  part.experts.layers = among(experts_before);
  return part;
}

std::optional<Drafter> drafter_of(const ModelShape& model, const EngineSettings& settings) {
  if (settings.speculative.num_speculative_tokens == 0) {
    return std::nullopt;
  }
  ModelShape shape = model;
  shape.layers = 1;
  shape.window_attention = {};
  shape.linear_attention = {};
  shape.vision_parameters = 0;
  shape.tied_embeddings = true;
  if (settings.speculative.method == "mtp" && model.experts.layers > 0) {
    shape.experts.layers = 1;
  } else {
    shape.experts = {};
    if (shape.intermediate_size == 0) {
      shape.intermediate_size = model.experts.active * model.experts.intermediate_size +
                                model.experts.shared_intermediate_size;
    }
  }
  const GpuShard shard = shard_of(shape, settings);
  const Matrix joint{.inputs = 2 * model.hidden_size,
                     .outputs = model.hidden_size,
                     .bits_per_weight = shard.lm_head.bits_per_weight};
  return Drafter{shape, shard, joint, shard.weights_bytes - shard.lm_head.bytes() + joint.bytes()};
}

}  // namespace orrery
