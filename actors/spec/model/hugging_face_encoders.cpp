// The weights of the image and audio encoders that a config.json has beside its language model.

#include <cmath>

#include "spec/model/hugging_face_config.hpp"

namespace orrery {
namespace {

/// What joins neighbouring patches and projects them to the language model's width.
double merger_parameters(const ConfigSizes& config, double hidden, double text_hidden) {
  double side = as_number(config.value({"spatial_merge_size"})).value_or(0);
  side = as_number(config.of_layer({"merge_kernel_size"}, 0)).value_or(side);
  const double merged = side * side * hidden;
  // Qwen3-VL has a further one for each of the layers whose output it also passes on.
  const auto taps = config.value({"deepstack_visual_indexes"}).children().size();
  return static_cast<double>(1 + taps) * merged * (merged + text_hidden);
}

/// Its layers and merger. Embeddings of patches and positions, a few in a hundred, are left out.
double image_encoder_parameters(const ConfigSizes& config, double text_hidden) {
  const std::string& type = config.value({"model_type"}).text();
  // A config leaves out the sizes of these encoders where they are those of the base model.
  const bool has_defaults = type == "clip_vision_model" || type == "siglip_vision_model";
  const auto size = [&](ConfigSizes::Names names, double base) {
    return has_defaults && config.value(names).is_null()
               ? base
               : as_number(config.size(names)).value_or(0);
  };
  // Beside an `embed_dim`, `hidden_size` is the width of the encoder's output.
  const double hidden = size({config.value({"embed_dim"}).is_null() ? "hidden_size" : "embed_dim",
                              "vt_hidden_size", "vision_hidden_size", "width", "d_model"},
                             768);
  auto ratio = as_number(config.value({"mlp_ratio"}));
  if (!ratio && type == "perception_encoder") {
    ratio = 8960.0 / 1536;
  }
  const ConfigSizes::Names mlp_names{"intermediate_size", "vt_intermediate_size", "ffn_hidden_size",
                                     "mlp_dim"};
  // GLM's `intermediate_size` is that of its merger.
  const double mlp = type.starts_with("glm4v")                    ? size({"out_hidden_size"}, 0)
                     : ratio && config.value(mlp_names).is_null() ? std::round(*ratio * hidden)
                                                                  : size(mlp_names, 3072);
  const bool is_gated =
      type == "pixtral" || type == "gemma4_vision" || config.value({"hidden_act"}).text() == "silu";
  const double layers =
      size({"num_hidden_layers", "depth", "vt_num_hidden_layers", "num_layers", "layers"}, 12);
  const double heads = as_number(config.value({"qkv_hidden_size"})).value_or(hidden);
  return layers * hidden * (4 * heads + (is_gated ? 3 : 2) * mlp) +
         merger_parameters(config, hidden, text_hidden);
}

/// A conformer layer has two MLPs of 8 squares of its width, 5 for attention and 3 for convolving.
double conformer_parameters(const ConfigSizes& config) {
  const double hidden = as_number(config.size({"hidden_size"})).value_or(0);
  return as_number(config.size({"num_hidden_layers"})).value_or(0) * 24 * hidden * hidden;
}

}  // namespace

void add_encoders(const Node& config, Node& shape, Problems& problems) {
  for (const bool is_image : {true, false}) {
    const Node& encoder = config_value(config, {is_image ? "vision_config" : "audio_config"});
    if (encoder.is_null()) {
      continue;
    }
    if (!is_image && config_value(encoder, {"model_type"}).text() != "gemma4_audio") {
      problems.push_back({encoder.where(), "this audio encoder (audio_config) is not modelled",
                          "Remove audio_config to leave its weights out."});
      continue;
    }
    Problems found;
    const ConfigSizes sizes(encoder, found);
    const auto text_hidden = static_cast<double>(size_in(shape, "hidden_size"));
    shape.set(
        is_image ? "vision_parameters" : "audio_parameters",
        Node(is_image ? image_encoder_parameters(sizes, text_hidden) : conformer_parameters(sizes))
            .locate(encoder.where()));
    for (const Problem& problem : found) {
      problems.push_back({problem.where, encoder.key() + ": " + problem.cause,
                          "Give the encoder's size under that name, or remove " + encoder.key() +
                              " to leave its weights out."});
    }
  }
}

}  // namespace orrery
