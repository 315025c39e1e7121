#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "spec/model/mixer.hpp"

namespace orrery {

/// The most tokens in a context or a step.
constexpr double max_context_limit = 0x1p27;
constexpr std::int64_t max_layers = 1024;

/// Quantised weights share a scale in each tile of `inputs` x `outputs`.
struct Scales {
  /// Of a scale and its zero point. Zero if the shape does not say, and the format decides.
  std::int64_t bits = 0;
  /// Zero for a whole row.
  std::int64_t inputs = 0;
  std::int64_t outputs = 1;

  bool operator==(const Scales&) const = default;
};

/// How a checkpoint stores a matrix.
struct MatrixFormat {
  /// fp8, int8, mxfp4, nvfp4 or int4; or else empty, for the model's `dtype`.
  std::string quantization;
  /// Whether quantised weights are widened to `dtype` for the arithmetic.
  bool weight_only = false;
  Scales scales;

  bool operator==(const MatrixFormat&) const = default;
};

/// The routed experts of one layer. All zeros in a dense layer.
struct Experts {
  std::int64_t count = 0;
  /// How many of them a token is routed to.
  std::int64_t active = 0;
  std::int64_t intermediate_size = 0;
  /// The width to which tokens are projected for the experts. Zero if they keep the hidden size.
  std::int64_t latent_size = 0;

  bool operator==(const Experts&) const = default;
};

struct Mlp {
  /// The width that every token passes through: the dense MLP's, or that of all shared experts.
  /// Without experts, zero stands for a layer that is only a mixer.
  std::int64_t intermediate_size = 0;
  Experts experts;

  bool has_experts() const { return experts.count > 0; }
  /// The key under `unquantized` for the matrices that every token passes through.
  std::string_view part() const { return has_experts() ? "shared_experts" : "dense_mlp"; }
  /// Those of a dense MLP, or of one expert.
  static std::vector<MatrixName> matrices();

  bool operator==(const Mlp&) const = default;
};

/// Layers that are alike in all but their place in the model.
struct LayerGroup {
  /// Their numbers, from zero, in rising order.
  std::vector<std::int64_t> layers;
  std::shared_ptr<const Mixer> mixer;
  Mlp mlp;
  /// The matrices that are not in the model's own format. A key is a whole part, such as
  /// `attention`, or one matrix of it, such as `attention.o_proj`.
  std::map<std::string, MatrixFormat> formats;

  std::int64_t size() const { return std::ssize(layers); }
  /// The matrices that may be quantised, by part. Routed experts have one format for all of theirs.
  std::map<std::string, std::vector<MatrixName>> matrices_by_part() const;
};

/// The sizes of a decoder-only transformer. `gpu_shard.hpp` divides it among GPUs.
struct ModelShape {
  std::string name;
  /// Hugging Face's name for the architecture, or else empty.
  std::string model_type;
  /// Each of them is in one of the `groups`.
  std::int64_t layers = 0;
  std::vector<LayerGroup> groups;
  /// What a layer is unless the shape says more of it. The model may have no such layer, but an
  /// EAGLE drafter is built from it. Its MLP has no width if every layer has experts.
  LayerGroup default_layer;
  /// What each of the `mtp_layers` is.
  LayerGroup mtp_layer;
  std::int64_t hidden_size = 0;
  /// Copies of the hidden state that pass from layer to layer, as with hyper-connections.
  std::int64_t residual_streams = 1;
  /// The width of a further embedding that each layer has for every token, or else zero.
  std::int64_t layer_embedding_size = 0;
  /// A gated MLP has gate, up and down matrices; a plain one has no gate.
  bool gated_mlp = true;
  std::int64_t vocab_size = 0;
  /// Whether the output head is the embedding matrix.
  bool tied_embeddings = false;
  std::int64_t max_context_tokens = 0;
  /// The checkpoint's type: bfloat16, float16 or float32.
  std::string dtype;
  /// These three are the `MatrixFormat` of every matrix for which its group names no other.
  std::string quantization;
  bool weight_only = false;
  Scales scales;
  /// Nearly always unquantised.
  MatrixFormat head_format;
  /// The tool that quantised the weights, such as awq or modelopt; or else empty.
  std::string quantization_method;
  /// "fp8" if the checkpoint asks for a quantised KV cache, or else empty.
  std::string kv_cache_quantization;
  /// Weights of an image encoder and an audio encoder. They take memory, and no time for text.
  std::int64_t vision_parameters = 0;
  std::int64_t audio_parameters = 0;
  /// The checkpoint's own layers for drafting, by multi-token prediction.
  std::int64_t mtp_layers = 0;
  /// Whether a quantised checkpoint leaves them in `dtype`.
  bool has_unquantized_mtp = false;
  /// For an EAGLE head, whose input joins hidden states of the model that it drafts for: how many.
  std::int64_t target_states = 0;
  /// Whether the checkpoint comes with Python code that an engine may have to run.
  bool remote_code = false;

  /// How many layers have a mixer of this `Mixer::kind`, or one that keeps this.
  std::int64_t layers_of_kind(std::string_view kind) const;
  std::int64_t layers_keeping(Retention retention) const;
  bool keeps_state() const { return layers_keeping(Retention::state) > 0; }
  /// The longest of the layers' windows and limits on chosen tokens, or else zero.
  std::int64_t window_tokens() const;
  /// Mixers and MLPs, of which most layers have one each. Each has a norm and an all-reduce.
  std::int64_t sublayers() const;

  std::int64_t dense_layers() const;
  bool has_experts() const { return expert_mlp().has_experts(); }
  /// The MLP of the first layer with experts, or else all zeros.
  Mlp expert_mlp() const;
  Experts experts() const { return expert_mlp().experts; }
};

/// Reads a shape file. Throws InputError with every problem in it.
ModelShape read_model_shape(const Node& document);

}  // namespace orrery
