#include "spec/model/gpu_shard.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace orrery {
namespace {

struct Encoding {
  std::string_view quantization;
  WeightFormat format = WeightFormat::unquantized;
  double bits = 0;
  /// For a checkpoint that does not state its own.
  ModelShape::Scales scales;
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
        width_(settings.tensor_parallel_size),
        expert_spread_(settings.enable_expert_parallel ? settings.expert_group_size() : 1),
        expert_slices_(settings.enable_expert_parallel ? 1 : settings.expert_group_size()),
        element_bytes_(settings.dtype == "float32" ? 4 : 2),
        kv_element_bytes_(settings.kv_cache_dtype == "fp8"          ? 1
                          : settings.kv_cache_dtype.ends_with("16") ? 2
                                                                    : element_bytes_),
        encoding_(std::ranges::find(encodings, settings.quantization, &Encoding::quantization)) {
    if (settings.quantization == model.quantization) {
      kept_ = model.unquantized;
      weight_only_ = model.weight_only;
      scales_ = model.scales;
    } else if (encoding_ != encodings.end() && encoding_->format == WeightFormat::fp4) {
      // No checkpoint says what to keep. The published FP4 ones keep MLA in 16 bits.
      kept_.attention = model.latent_attention.kv_rank > 0;
    }
  }

  GpuShard shard() const {
    const ModelShape::WindowAttention& window = model_.window_attention;
    const std::int64_t shared_size = model_.experts.shared_intermediate_size / width_;
    GpuShard shard{
        .full_attention =
            model_.latent_attention.kv_rank > 0
                ? latent_attention()
                : attention(model_.full_attention_layers(), model_.kv_heads, model_.head_dim),
        .window_attention = attention(window.layers, window.kv_heads, window.head_dim),
        .linear_attention = linear_attention(),
        .dense_mlp = mlp(model_.dense_layers(), model_.intermediate_size / width_, kept_.dense_mlp),
        .experts = experts(),
        .shared_experts =
            mlp(shared_size > 0 ? model_.experts.layers : 0, shared_size, kept_.shared_experts),
        .lm_head = matrix(model_.hidden_size, (model_.vocab_size + width_ - 1) / width_, true),
        .activation_element_bytes = element_bytes_,
        .kv_element_bytes = kv_element_bytes_};
    shard.window_attention.window_tokens = window.tokens;
    return shard;
  }

 private:
  Matrix matrix(std::int64_t inputs, std::int64_t outputs, bool is_kept) const {
    if (is_kept || encoding_ == encodings.end()) {
      return {.inputs = inputs,
              .outputs = outputs,
              .bits_per_weight = 8 * static_cast<double>(element_bytes_)};
    }
    const ModelShape::Scales& scales = scales_.bits > 0 ? scales_ : encoding_->scales;
    const std::int64_t sharing =
        (scales.inputs > 0 ? scales.inputs : std::max<std::int64_t>(1, inputs)) * scales.outputs;
    return {.inputs = inputs,
            .outputs = outputs,
            .format = encoding_->format,
            .bits_per_weight =
                encoding_->bits + static_cast<double>(scales.bits) / static_cast<double>(sharing),
            .quantized_arithmetic = !weight_only_ && encoding_->format != WeightFormat::int4};
  }

  AttentionLayers attention(std::int64_t layers, std::int64_t all_kv_heads,
                            std::int64_t head_dim) const {
    if (layers == 0) {
      return {};
    }
    const std::int64_t heads = model_.attention_heads / width_;
    const std::int64_t kv_heads = std::max<std::int64_t>(1, all_kv_heads / width_);
    const std::int64_t projected_heads = (model_.gated_attention ? 2 : 1) * heads + 2 * kv_heads;
    return {.layers = layers,
            .heads = heads,
            .kv_heads = kv_heads,
            .key_dim = head_dim,
            .value_dim = head_dim,
            .projections = {matrix(model_.hidden_size, projected_heads * head_dim, kept_.attention),
                            matrix(heads * head_dim, model_.hidden_size, kept_.attention)},
            .kv_bytes_per_token = 2 * kv_heads * head_dim * kv_element_bytes_};
  }

  /// Every GPU computes and caches the whole latent; only the heads are divided.
  AttentionLayers latent_attention() const {
    const ModelShape::LatentAttention& latent = model_.latent_attention;
    const std::int64_t heads = model_.attention_heads / width_;
    const std::int64_t key_dim = model_.head_dim + latent.rope_dim;
    const std::int64_t cached = latent.kv_rank + latent.rope_dim;
    std::vector<Matrix> projections;
    const auto project = [&](std::int64_t inputs, std::int64_t outputs) {
      projections.push_back(matrix(inputs, outputs, kept_.attention));
    };
    if (latent.query_rank > 0) {
      project(model_.hidden_size, latent.query_rank + cached);
      project(latent.query_rank, heads * key_dim);
    } else {
      project(model_.hidden_size, heads * key_dim + cached);
    }
    project(latent.kv_rank, heads * (model_.head_dim + latent.value_dim));
    project(heads * latent.value_dim, model_.hidden_size);
    return {.layers = model_.full_attention_layers(),
            .heads = heads,
            .kv_heads = 1,
            .key_dim = key_dim,
            .value_dim = latent.value_dim,
            .latent_key_dim = cached,
            .latent_value_dim = latent.kv_rank,
            .projections = std::move(projections),
            .kv_bytes_per_token = cached * kv_element_bytes_};
  }

  AttentionLayers linear_attention() const {
    const ModelShape::LinearAttention& linear = model_.linear_attention;
    if (linear.layers == 0) {
      return {};
    }
    const std::int64_t heads = linear.value_heads / width_;
    const std::int64_t key_heads = linear.key_heads / width_;
    const std::int64_t values = heads * linear.value_dim;
    const std::int64_t convolved = 2 * key_heads * linear.key_dim + values;
    // The first matrix also yields a gate for the output, and the second two scalars for each head.
    return {.layers = linear.layers,
            .heads = heads,
            .kv_heads = key_heads,
            .key_dim = linear.key_dim,
            .value_dim = linear.value_dim,
            .projections = {matrix(model_.hidden_size, convolved + values, kept_.linear_attention),
                            matrix(model_.hidden_size, 2 * heads, true),
                            matrix(values, model_.hidden_size, kept_.linear_attention)},
            .state_bytes = convolved * (linear.conv_kernel - 1) * element_bytes_ +
                           values * linear.key_dim * (linear.float32_state ? 4 : element_bytes_)};
  }

  MlpLayers mlp(std::int64_t layers, std::int64_t slice, bool is_kept) const {
    if (layers == 0) {
      return {};
    }
    return {layers, matrix(model_.hidden_size, (model_.gated_mlp ? 2 : 1) * slice, is_kept),
            matrix(slice, model_.hidden_size, is_kept)};
  }

  ExpertLayers experts() const {
    const ModelShape::Experts& all = model_.experts;
    if (all.layers == 0) {
      return {};
    }
    const MlpLayers one = mlp(all.layers, all.intermediate_size / expert_slices_, kept_.experts);
    return {all.layers, all.count, all.active,    matrix(model_.hidden_size, all.count, true),
            one.up,     one.down,  expert_spread_};
  }

  const ModelShape& model_;
  std::int64_t width_;
  std::int64_t expert_spread_;
  std::int64_t expert_slices_;
  std::int64_t element_bytes_;
  std::int64_t kv_element_bytes_;
  const Encoding* encoding_;
  ModelShape::Unquantized kept_;
  ModelShape::Scales scales_;
  bool weight_only_ = false;
};

std::int64_t layer_weights_bytes(const GpuShard& shard) {
  std::int64_t bytes = 0;
  for (const AttentionLayers* kind :
       {&shard.full_attention, &shard.window_attention, &shard.linear_attention}) {
    for (const Matrix& projection : kind->projections) {
      bytes += kind->layers * projection.bytes();
    }
  }
  for (const MlpLayers& mlp : {shard.dense_mlp, shard.shared_experts}) {
    bytes += mlp.layers * (mlp.up.bytes() + mlp.down.bytes());
  }
  const ExpertLayers& experts = shard.experts;
  return bytes + experts.layers * (experts.router.bytes() +
                                   experts.held() * (experts.up.bytes() + experts.down.bytes()));
}

}  // namespace

bool splits_evenly(const ModelShape& model, std::int64_t width) {
  const auto divides = [&](std::int64_t size) { return size % width == 0; };
  const auto divides_or_repeats = [&](std::int64_t heads) {
    return divides(heads) || width % heads == 0;
  };
  return std::ranges::all_of(
             std::array{model.attention_heads, model.intermediate_size,
                        model.experts.intermediate_size, model.experts.shared_intermediate_size,
                        model.linear_attention.key_heads, model.linear_attention.value_heads},
             divides) &&
         divides_or_repeats(model.kv_heads) && divides_or_repeats(model.window_attention.kv_heads);
}

std::optional<CutScales> cut_scales(const ModelShape& model, const EngineSettings& settings) {
  const ModelShape::Scales& scales = model.scales;
  const std::int64_t width = settings.tensor_parallel_size;
  if (settings.quantization != model.quantization || scales.inputs == 0 ||
      !splits_evenly(model, width)) {
    return std::nullopt;
  }
  std::optional<CutScales> cut;
  const auto check = [&](std::string_view part, const Matrix& matrix, std::int64_t slice,
                         std::int64_t slices, std::int64_t tile) {
    if (!cut && slices > 1 && matrix.format != WeightFormat::unquantized && slice % tile != 0) {
      cut = {part, slices, slice, tile};
    }
  };
  // The last matrix of a part is sliced along its inputs, and those before it along their outputs.
  const std::int64_t both_ways = std::lcm(scales.inputs, scales.outputs);
  const GpuShard shard = Slicer(model, settings).shard();
  for (const AttentionLayers* kind :
       {&shard.full_attention, &shard.window_attention, &shard.linear_attention}) {
    if (kind->layers > 0) {
      const Matrix& last = kind->projections.back();
      const std::int64_t key_heads = kind->latent_key_dim > 0 ? kind->heads : kind->kv_heads;
      check("attention", last, last.inputs, width, both_ways);
      check("attention", last, key_heads * kind->key_dim, width, scales.outputs);
    }
  }
  check("the MLP", shard.dense_mlp.down, shard.dense_mlp.down.inputs, width, both_ways);
  check("the shared experts", shard.shared_experts.down, shard.shared_experts.down.inputs, width,
        both_ways);
  // Engines pad the slices of MXFP4 experts.
  if (!settings.enable_expert_parallel && settings.quantization != "mxfp4") {
    check(CutScales::expert, shard.experts.down, shard.experts.down.inputs,
          settings.expert_group_size(), both_ways);
  }
  return cut;
}

GpuShard shard_of(const ModelShape& model, const EngineSettings& settings) {
  GpuShard shard = Slicer(model, settings).shard();
  for (const AttentionLayers* kind : {&shard.full_attention, &shard.window_attention}) {
    shard.kv_bytes_per_token += kind->layers * kind->kv_bytes_per_token;
  }
  // Every GPU holds each norm whole. Biases and per-head norms are left out.
  const std::int64_t norms = (2 * model.layers + 1) * model.hidden_size;
  const std::int64_t vision = model.vision_parameters / settings.tensor_parallel_size;
  shard.weights_bytes = layer_weights_bytes(shard) +
                        (norms + vision) * shard.activation_element_bytes +
                        (model.tied_embeddings ? 1 : 2) * shard.lm_head.bytes();
  return shard;
}

std::int64_t parameter_count(const ModelShape& model) {
  const GpuShard whole = shard_of(model, {.tensor_parallel_size = 1});
  return whole.weights_bytes / whole.activation_element_bytes;
}

}  // namespace orrery
