#pragma once

#include <cstdint>
#include <vector>

#include "spec/engine/engine_settings.hpp"
#include "spec/model/model_shape.hpp"

namespace orrery {

/// An MLP that every token passes through, in each of `layers` layers. `up` includes the gate.
struct MlpLayers {
  std::int64_t layers = 0;
  Matrix up;
  Matrix down;
  /// Whether it is a layer's shared experts, which run as one MLP beside the routed ones, or the
  /// projections to the routed experts' latent and back.
  bool is_shared = false;

  bool operator==(const MlpLayers&) const = default;
};

/// The routed experts in each of `layers` layers.
struct ExpertLayers {
  std::int64_t layers = 0;
  std::int64_t count = 0;
  std::int64_t active = 0;
  /// Whole on every GPU, and never quantised.
  Matrix router;
  /// One expert's slice, or all of it under expert parallelism. `up` includes the gate.
  Matrix up;
  Matrix down;
  /// The sets into which the experts are divided. One if each GPU has a slice of every expert.
  std::int64_t spread = 1;
  /// Further copies of busy experts.
  std::int64_t redundant = 0;

  std::int64_t slots() const { return count + redundant; }
  /// On the fullest GPU.
  std::int64_t held() const { return (slots() + spread - 1) / spread; }

  bool operator==(const ExpertLayers&) const = default;
};

/// What one GPU of a tensor-parallel group holds. Memory and timing both start from this.
/// Each list has an entry for every distinct part, with the number of layers that have it.
struct GpuShard {
  /// In the order of their `Retention`.
  std::vector<MixerLayers> mixers;
  /// Dense MLPs come before shared experts.
  std::vector<MlpLayers> mlps;
  std::vector<ExpertLayers> experts;
  Matrix lm_head;
  /// The embedding table, which is never quantised. With tied embeddings it is the head.
  std::int64_t embedding_bytes = 0;
  /// Bytes in one element of an activation, and of a cached key or value.
  std::int64_t activation_element_bytes = 0;
  std::int64_t kv_element_bytes = 0;
  /// Keys and values of one token, over all layers.
  std::int64_t kv_bytes_per_token = 0;
  /// All layers, norms, the embedding table, the head and any encoders.
  std::int64_t weights_bytes = 0;
};

/// Counts `layers` more layers in the entry that equals `part`, which is added if there is none.
template <class Layers>
void add_layers(std::vector<Layers>& list, Layers part, std::int64_t layers) {
  for (Layers& entry : list) {
    part.layers = entry.layers;
    if (part == entry) {
      entry.layers += layers;
      return;
    }
  }
  part.layers = layers;
  list.push_back(std::move(part));
}

/// Whether `width` GPUs can share the model's heads and MLPs evenly, as vLLM requires.
bool splits_evenly(const ModelShape& model, std::int64_t width);

/// A GPU's slice of a quantised matrix that ends among weights which share a scale.
struct CutScales {
  /// The `part` that expert parallelism keeps whole.
  static constexpr std::string_view expert = "an expert";

  std::string_view part;
  std::int64_t slices = 0;
  std::int64_t columns = 0;
  /// The size of the group or block.
  std::int64_t tile = 0;
};

/// The first such slice, if the checkpoint states its scales and the layout has one.
std::optional<CutScales> cut_scales(const ModelShape& model, const EngineSettings& settings);

/// Of all the model's layers, whatever the pipeline, and without the drafter.
GpuShard shard_of(const ModelShape& model, const EngineSettings& settings);

/// The whole model's weights, without biases and per-head norms.
std::int64_t parameter_count(const ModelShape& model);
/// Those less the experts that a token is not routed to.
std::int64_t active_parameter_count(const ModelShape& model);

}  // namespace orrery
