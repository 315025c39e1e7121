#include "spec/model/gpu_shard.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "spec/model/usual_formats.hpp"

namespace orrery {
namespace {

struct Encoding {
  std::string_view quantization;
  WeightFormat format = WeightFormat::unquantized;
  double bits = 0;
  /// For a checkpoint that does not state its own.
  Scales scales;
};

constexpr auto encodings = std::to_array<Encoding>({
    {"fp8", WeightFormat::fp8, 8},
    {"int8", WeightFormat::int8, 8},
    {"mxfp4", WeightFormat::fp4, 4, {8, 32}},
    {"nvfp4", WeightFormat::fp4, 4, {8, 16}},
    {"int4", WeightFormat::int4, 4, {16, 128}},
});

/// Cuts a model's layers into one GPU's parts.
class Slicer {
 public:
  Slicer(const ModelShape& model, const EngineSettings& settings)
      : model_(model),
        settings_(settings),
        width_(settings.tensor_parallel_size),
        element_bytes_(settings.dtype == "float32" ? 4 : 2),
        kv_element_bytes_(settings.kv_cache_dtype == "fp8"          ? 1
                          : settings.kv_cache_dtype.ends_with("16") ? 2
                                                                    : element_bytes_) {}

  GpuShard shard() const {
    const std::int64_t vocab_slice = (model_.vocab_size + width_ - 1) / width_;
    const bool is_stored = settings_.quantization == model_.quantization;
    const MatrixFormat head =
        is_stored && !model_.tied_embeddings ? model_.head_format : MatrixFormat();
    GpuShard shard{.lm_head = matrix(head, model_.hidden_size, vocab_slice),
                   .embedding_bytes = model_.hidden_size * vocab_slice * element_bytes_,
                   .activation_element_bytes = element_bytes_,
                   .kv_element_bytes = kv_element_bytes_};
    for (const LayerGroup& group : model_.groups) {
      if (group.mixer->is_present) {
        add_layers(shard.mixers, mixer(group), group.size());
      }
      // Every GPU projects a token to the experts' latent, or to the layer's embedding, and back.
      for (const std::int64_t side : {group.mlp.experts.latent_size, model_.layer_embedding_size}) {
        if (side > 0) {
          add_layers(shard.mlps,
                     {.up = matrix({}, model_.hidden_size, side),
                      .down = matrix({}, side, model_.hidden_size),
                      .is_shared = true},
                     group.size());
        }
      }
      if (const std::int64_t slice = group.mlp.intermediate_size / width_; slice > 0) {
        add_layers(shard.mlps, mlp(group, group.mlp.part(), slice), group.size());
      }
      if (group.mlp.has_experts()) {
        add_layers(shard.experts, experts(group), group.size());
      }
    }
    // Times are summed in this order, so they do not depend on which kind of layer comes first.
    std::ranges::stable_sort(shard.mixers, {}, &MixerLayers::retention);
    std::ranges::stable_sort(shard.mlps, {}, &MlpLayers::is_shared);
    return shard;
  }

 private:
  MatrixFormat format_of(const LayerGroup& group, std::string_view part,
                         std::string_view name) const {
    const std::string key = std::string(part).append(".").append(name);
    auto own = group.formats.find(key);
    own = own != group.formats.end() ? own : group.formats.find(std::string(part));
    if (settings_.quantization != model_.quantization &&
        !usually_stays_wide(model_, settings_.quantization, key)) {
      return usual_format(model_, settings_.quantization);
    }
    if (own != group.formats.end()) {
      return own->second;
    }
    return settings_.quantization != model_.quantization
               ? MatrixFormat()
               : MatrixFormat{model_.quantization, model_.weight_only, model_.scales};
  }

  Matrix matrix(const MatrixFormat& stored, std::int64_t inputs, std::int64_t outputs) const {
    const auto* encoding =
        std::ranges::find(encodings, stored.quantization, &Encoding::quantization);
    if (encoding == encodings.end()) {
      return unquantized_matrix(inputs, outputs, element_bytes_);
    }
    const Scales& scales = stored.scales.bits > 0 ? stored.scales : encoding->scales;
    const std::int64_t sharing =
        (scales.inputs > 0 ? scales.inputs : std::max<std::int64_t>(1, inputs)) * scales.outputs;
    return {.inputs = inputs,
            .outputs = outputs,
            .format = encoding->format,
            .bits_per_weight =
                encoding->bits + static_cast<double>(scales.bits) / static_cast<double>(sharing),
            .quantized_arithmetic = !stored.weight_only && encoding->format != WeightFormat::int4,
            .has_block_scales = encoding->format == WeightFormat::fp8 && scales.inputs > 0};
  }

  MixerLayers mixer(const LayerGroup& group) const {
    return group.mixer->shard(
        {model_.hidden_size, width_, element_bytes_, kv_element_bytes_,
         [&](std::string_view name, std::int64_t inputs, std::int64_t outputs) {
           return matrix(format_of(group, group.mixer->part, name), inputs, outputs);
         }});
  }

  MlpLayers mlp(const LayerGroup& group, std::string_view part, std::int64_t slice) const {
    const std::int64_t latent = part == "experts" ? group.mlp.experts.latent_size : 0;
    const std::int64_t token = latent > 0 ? latent : model_.hidden_size;
    return {.up = matrix(format_of(group, part, "gate_up_proj"), token,
                         (model_.gated_mlp ? 2 : 1) * slice),
            .down = matrix(format_of(group, part, "down_proj"), slice, token),
            .is_shared = group.mlp.has_experts()};
  }

  ExpertLayers experts(const LayerGroup& group) const {
    const Experts& all = group.mlp.experts;
    const std::int64_t sets = settings_.expert_parallel_width();
    const std::int64_t slices = std::max<std::int64_t>(1, settings_.expert_group_size() / sets);
    const MlpLayers one = mlp(group, "experts", all.intermediate_size / slices);
    return {.count = all.count,
            .active = all.active,
            .router = unquantized_matrix(model_.hidden_size, all.count, element_bytes_),
            .up = one.up,
            .down = one.down,
            .spread = sets,
            .redundant = settings_.num_redundant_experts};
  }

  const ModelShape& model_;
  const EngineSettings& settings_;
  std::int64_t width_;
  std::int64_t element_bytes_;
  std::int64_t kv_element_bytes_;
};

std::int64_t layer_weights_bytes(const GpuShard& shard) {
  std::int64_t bytes = 0;
  for (const MixerLayers& mixer : shard.mixers) {
    for (const Matrix& projection : mixer.projections) {
      bytes += mixer.layers * projection.bytes();
    }
  }
  for (const MlpLayers& mlp : shard.mlps) {
    bytes += mlp.layers * (mlp.up.bytes() + mlp.down.bytes());
  }
  for (const ExpertLayers& experts : shard.experts) {
    bytes += experts.layers * (experts.router.bytes() +
                               experts.held() * (experts.up.bytes() + experts.down.bytes()));
  }
  return bytes;
}

}  // namespace

bool splits_evenly(const ModelShape& model, std::int64_t width) {
  const auto splits = [&](const LayerGroup& group) {
    return group.mixer->splits_evenly(width) && group.mlp.intermediate_size % width == 0 &&
           group.mlp.experts.intermediate_size % width == 0;
  };
  return splits(model.default_layer) && std::ranges::all_of(model.groups, splits);
}

std::optional<CutScales> cut_scales(const ModelShape& model, const EngineSettings& settings) {
  const Scales& scales = model.scales;
  const std::int64_t width = settings.tensor_parallel_size;
  if (settings.quantization != model.quantization || scales.inputs == 0 ||
      !splits_evenly(model, width)) {
    return std::nullopt;
  }
  std::optional<CutScales> cut;
  // The last matrix of a part is sliced along its inputs, and those before it along their outputs.
  const auto check = [&](std::string_view part, std::int64_t slice, std::int64_t slices,
                         bool has_scaled_outputs, bool has_scaled_inputs) {
    const std::int64_t tile =
        std::lcm(has_scaled_outputs ? scales.outputs : 1, has_scaled_inputs ? scales.inputs : 1);
    if (!cut && slices > 1 && slice % tile != 0) {
      cut = {part, slices, slice, tile};
    }
  };
  const GpuShard shard = Slicer(model, settings).shard();
  for (const MixerLayers& mixer : shard.mixers) {
    const Matrix& last = mixer.projections.back();
    const bool scales_earlier = std::ranges::any_of(
        mixer.projections.begin(), mixer.projections.end() - 1, &Matrix::is_quantized);
    const std::int64_t key_heads = mixer.latent_key_dim > 0 ? mixer.heads : mixer.kv_heads;
    check("attention", last.inputs, width, scales_earlier, last.is_quantized());
    // MiMo's keys are wider than its values, and its checkpoint has scales for each KV head.
    if (mixer.latent_key_dim > 0 || mixer.key_dim <= mixer.value_dim) {
      check("attention", key_heads * mixer.key_dim, width, scales_earlier, false);
    }
  }
  for (const MlpLayers& mlp : shard.mlps) {
    check(mlp.is_shared ? "the shared experts" : "the MLP", mlp.down.inputs, width,
          mlp.up.is_quantized(), mlp.down.is_quantized());
  }
  // Engines pad the slices of MXFP4 experts. For AWQ and GPTQ they halve the group, down to 32.
  const bool halves_groups =
      model.quantization_method == "awq" || model.quantization_method == "gptq";
  if (settings.quantization != "mxfp4") {
    for (const ExpertLayers& experts : shard.experts) {
      if (!halves_groups || experts.down.inputs % 32 != 0) {
        check(CutScales::expert, experts.down.inputs, settings.expert_group_size() / experts.spread,
              experts.up.is_quantized(), experts.down.is_quantized());
      }
    }
  }
  return cut;
}

GpuShard shard_of(const ModelShape& model, const EngineSettings& settings) {
  GpuShard shard = Slicer(model, settings).shard();
  for (const MixerLayers& mixer : shard.mixers) {
    shard.kv_bytes_per_token += mixer.layers * mixer.kv_bytes_per_token;
  }
  // Every GPU holds each norm whole. Biases and per-head norms are left out.
  const std::int64_t norms = (model.sublayers() + 1) * model.hidden_size;
  // A layer's embedding of a token is the sum of a table's row and a projection of the main one.
  const std::int64_t divided =
      model.vision_parameters + model.audio_parameters +
      model.layers * model.layer_embedding_size * (model.vocab_size + model.hidden_size);
  shard.weights_bytes =
      layer_weights_bytes(shard) +
      (norms + divided / settings.tensor_parallel_size) * shard.activation_element_bytes +
      shard.embedding_bytes + (model.tied_embeddings ? 0 : shard.lm_head.bytes());
  return shard;
}

std::int64_t parameter_count(const ModelShape& model) {
  const GpuShard whole = shard_of(model, {.tensor_parallel_size = 1});
  return whole.weights_bytes / whole.activation_element_bytes;
}

std::int64_t active_parameter_count(const ModelShape& model) {
  std::int64_t count = parameter_count(model);
  for (const ExpertLayers& experts : shard_of(model, {.tensor_parallel_size = 1}).experts) {
    count -= experts.layers * (experts.count - experts.active) *
             (experts.up.weights() + experts.down.weights());
  }
  return count;
}

}  // namespace orrery
