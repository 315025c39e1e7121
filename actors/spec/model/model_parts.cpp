#include "spec/model/model_parts.hpp"

#include <algorithm>
#include <numeric>

#include "spec/model/usual_formats.hpp"

namespace orrery {
namespace {

/// A model of `count` such layers, which uses the embedding table and the head of `model`.
ModelShape extra_layers(const ModelShape& model, LayerGroup layer, std::int64_t count) {
  if (layer.mlp == Mlp{}) {
    const Mlp sparse = model.expert_mlp();
    layer.mlp.intermediate_size =
        sparse.experts.active * sparse.experts.intermediate_size + sparse.intermediate_size;
  }
  layer.layers.resize(count);
  std::iota(layer.layers.begin(), layer.layers.end(), model.layers);
  ModelShape shape = model;
  shape.layers = count;
  shape.groups = {layer};
  shape.vision_parameters = shape.audio_parameters = shape.layer_embedding_size = 0;
  return shape;
}

/// MTP layers, or else an EAGLE head of the model's own sizes.
Drafter built_in_drafter(const ModelShape& model, const EngineSettings& settings) {
  const bool is_mtp = settings.speculative.method == "mtp";
  const LayerGroup& layer = is_mtp ? model.mtp_layer : model.default_layer;
  const std::int64_t count = is_mtp ? std::max<std::int64_t>(1, model.mtp_layers) : 1;
  Drafter drafter{extra_layers(model, layer, 1), settings};
  if (is_mtp && (settings.quantization == model.quantization
                     ? model.has_unquantized_mtp
                     : usually_stays_wide(model, settings.quantization, "mtp"))) {
    drafter.settings.quantization.clear();
  }
  drafter.shard = shard_of(extra_layers(model, layer, count), drafter.settings);
  const GpuShard& shard = drafter.shard;
  drafter.joint =
      unquantized_matrix(2 * model.hidden_size, model.hidden_size, shard.activation_element_bytes);
  drafter.weights_bytes = shard.weights_bytes + count * drafter.joint.bytes() -
                          (model.tied_embeddings ? 0 : shard.lm_head.bytes());
  return drafter;
}

Drafter separate_drafter(const ModelShape& model, const EngineSettings& settings) {
  Drafter drafter{*settings.speculative.shape, settings};
  const ModelShape& shape = drafter.shape;
  drafter.settings.quantization = shape.quantization;
  drafter.shard = shard_of(shape, drafter.settings);
  drafter.weights_bytes = drafter.shard.weights_bytes;
  if (settings.speculative.method != "draft_model") {
    const std::int64_t states = std::max<std::int64_t>(2, shape.target_states);
    drafter.joint = unquantized_matrix(states * model.hidden_size, shape.hidden_size,
                                       drafter.shard.activation_element_bytes);
    drafter.weights_bytes += drafter.joint.bytes();
    // EAGLE-3's first product also takes the token's embedding, and so has twice the inputs.
    drafter.weights_bytes +=
        states > 2 ? drafter.shard.mixers.front().projections.front().bytes() : 0;
  }
  return drafter;
}

}  // namespace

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
  Drafter drafter = settings.speculative.shape ? separate_drafter(model, settings)
                                               : built_in_drafter(model, settings);
  // All but a model of its own use the model's embedding table, unless that is on another stage.
  if (drafter.joint.weights() > 0 && settings.pipeline_parallel_size == 1) {
    drafter.weights_bytes -= drafter.shard.embedding_bytes;
  }
  return drafter;
}

}  // namespace orrery
