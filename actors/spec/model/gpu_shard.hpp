#pragma once

#include <cstdint>
#include <vector>

#include "spec/engine/engine_settings.hpp"
#include "spec/model/model_shape.hpp"

namespace orrery {

/// How weights are stored. `unquantized` is the type of the activations; `fp4` is MXFP4 or NVFP4.
enum class WeightFormat { unquantized, fp8, int8, fp4, int4 };

/// One GPU's part of a weight matrix. A token costs 2 x inputs x outputs flops.
struct Matrix {
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;
  WeightFormat format = WeightFormat::unquantized;
  /// With the weight's share of the scales.
  double bits_per_weight = 0;
  /// Whether inputs are cast to `format` and multiplied in it, on a GPU that can. If not, the
  /// weights are widened and the arithmetic is in the type of the activations.
  bool quantized_arithmetic = false;

  std::int64_t weights() const { return inputs * outputs; }
  std::int64_t bytes() const {
    return static_cast<std::int64_t>(static_cast<double>(weights()) * bits_per_weight / 8);
  }
};

/// The attention of all layers of one kind. Sizes are those of one layer on one GPU.
struct AttentionLayers {
  std::int64_t layers = 0;
  /// Query heads; for linear attention, value heads.
  std::int64_t heads = 0;
  /// At least one: with fewer KV heads than GPUs, heads are replicated. One for MLA.
  std::int64_t kv_heads = 0;
  /// A pair of tokens costs 2 x heads x (key_dim + value_dim) flops. In a linear layer, a head's
  /// state is key_dim x value_dim, and a token costs about 6 flops for each element of it.
  std::int64_t key_dim = 0;
  std::int64_t value_dim = 0;
  /// MLA only. A decode attends in the latent space: the key is `latent_key_dim` wide and the
  /// value `latent_value_dim`. A prefill expands the latent, and uses `key_dim` and `value_dim`.
  std::int64_t latent_key_dim = 0;
  std::int64_t latent_value_dim = 0;
  /// Window layers only.
  std::int64_t window_tokens = 0;
  /// What a token passes through, in order, one kernel each; the last is the output projection.
  /// For MLA: the joint down-projection, the queries' up-projection if any, the latent's, the
  /// output.
  std::vector<Matrix> projections;
  std::int64_t kv_bytes_per_token = 0;
  /// Linear layers only: what a request keeps, whatever its length.
  std::int64_t state_bytes = 0;
};

/// An MLP in each of `layers` layers. `up` includes the gate.
struct MlpLayers {
  std::int64_t layers = 0;
  Matrix up;
  Matrix down;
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
  /// The GPUs over which whole experts are spread. One if each has a slice of every expert.
  std::int64_t spread = 1;

  /// On the fullest GPU.
  std::int64_t held() const { return (count + spread - 1) / spread; }
};

/// What one GPU of a tensor-parallel group holds. Memory and timing both start from this.
/// A kind of layer that the model lacks is all zeros.
struct GpuShard {
  /// Each layer has one of these three,
  AttentionLayers full_attention;
  AttentionLayers window_attention;
  AttentionLayers linear_attention;
  /// and either the dense MLP or experts. Shared experts run beside the routed ones, as one MLP.
  MlpLayers dense_mlp;
  ExpertLayers experts;
  MlpLayers shared_experts;
  /// Never quantised. The embedding table has the same size.
  Matrix lm_head;
  /// Bytes in one element of an activation, and of a cached key or value.
  std::int64_t activation_element_bytes = 0;
  std::int64_t kv_element_bytes = 0;
  /// Keys and values of one token, over all full and window layers.
  std::int64_t kv_bytes_per_token = 0;
  /// All layers, norms, the embedding table, the head and any image encoder.
  std::int64_t weights_bytes = 0;
};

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

}  // namespace orrery
