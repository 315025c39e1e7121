// Mixers that keep a state of fixed size in place of keys and values.

#include <algorithm>
#include <array>

#include "spec/model/shape_section.hpp"

namespace orrery {
namespace {

constexpr Key conv_kernel_key = size_key("conv_kernel", "the length of the convolution", 0x1p6);
constexpr Key float32_state_key = flag_key("float32_state", "whether the state is kept in 32 bits");

/// Each head has a state of `head_dim` x `value_dim`. Queries and keys are shared by the heads of a
/// group, of which there are `kv_heads`.
struct StateMixer : Mixer {
  StateMixer(const ShapeSection& own, std::string_view value_key)
      : value_dim(own.size(value_key)),
        conv_kernel(own.size("conv_kernel")),
        has_float32_state(own.flag("float32_state")) {
    retention = Retention::state;
    general_kind = "linear_attention";
  }

  /// All but the projections.
  MixerLayers state_of(const ShardContext& gpu) const {
    MixerLayers layer{.heads = heads / gpu.tensor_parallel_size,
                      .kv_heads = std::max<std::int64_t>(1, kv_heads / gpu.tensor_parallel_size),
                      .key_dim = head_dim,
                      .value_dim = value_dim,
                      .retention = retention};
    layer.state_bytes =
        convolved(layer) * (conv_kernel - 1) * gpu.element_bytes +
        layer.heads * value_dim * head_dim * (has_float32_state ? 4 : gpu.element_bytes);
    return layer;
  }

  /// Queries, keys and values pass through a short convolution.
  static std::int64_t convolved(const MixerLayers& layer) {
    return 2 * layer.kv_heads * layer.key_dim + layer.heads * layer.value_dim;
  }

  std::int64_t value_dim;
  std::int64_t conv_kernel;
  /// Whether the state is kept in 32 bits, whatever the type of the activations.
  bool has_float32_state;
};

/// The gated delta rule. In Kimi's form (KDA), each column of a key has a decay of its own.
struct LinearAttention : StateMixer {
  static constexpr auto keys = std::to_array<Key>({
      size_key("layers", "how many layers have linear attention", max_layers),
      size_key("key_heads", "the number of query and key heads", 0x1p10),
      size_key("value_heads", "the number of value heads", 0x1p10),
      size_key("key_dim", "the width of a key head", 0x1p11),
      size_key("value_dim", "the width of a value head", 0x1p11),
      conv_kernel_key,
      float32_state_key,
      size_key("decay_rank", "the latent of a decay for each column", 0x1p11, false),
      size_key("gate_rank", "the latent of the output's gate, if it has one", 0x1p11, false),
  });

  explicit LinearAttention(const MixerSource& source)
      : StateMixer(source.own, "value_dim"),
        decay_rank(source.own.size("decay_rank")),
        gate_rank(source.own.size("gate_rank")) {
    heads = source.own.size("value_heads");
    kv_heads = source.own.size("key_heads");
    head_dim = source.own.size("key_dim");
    part = "linear_attention";
  }

  bool splits_evenly(std::int64_t width) const override {
    return heads % width == 0 && kv_heads % width == 0;
  }

  std::vector<MatrixName> matrices() const override {
    return {{"in_proj_qkvz", {"linear_attn.in_proj_qkv", "linear_attn.in_proj_z"}},
            {"out_proj", {"linear_attn.out_proj"}}};
  }

  MixerLayers shard(const ShardContext& gpu) const override {
    MixerLayers layer = state_of(gpu);
    const std::int64_t values = layer.heads * value_dim;
    const auto add_small = [&](std::int64_t inputs, std::int64_t outputs) {
      if (inputs > 0) {
        layer.projections.push_back(unquantized_matrix(inputs, outputs, gpu.element_bytes));
      }
    };
    // The first matrix also yields a gate for the output, and the second a step and a decay for
    // each head. A gate or a decay with a latent takes one more.
    layer.projections = {gpu.matrix("in_proj_qkvz", gpu.hidden_size,
                                    convolved(layer) + (gate_rank > 0 ? 0 : values))};
    add_small(gpu.hidden_size,
              layer.heads + (decay_rank > 0 ? decay_rank : layer.heads) + gate_rank);
    add_small(decay_rank, layer.heads * head_dim);
    add_small(gate_rank, values);
    layer.projections.push_back(gpu.matrix("out_proj", values, gpu.hidden_size));
    return layer;
  }

  std::int64_t decay_rank;
  std::int64_t gate_rank;
};

/// Mamba2, whose B and C are the keys and queries of linear attention.
struct Mamba : StateMixer {
  static constexpr auto keys = std::to_array<Key>({
      size_key("layers", "how many layers are Mamba2 layers", max_layers),
      size_key("heads", "the number of heads", 0x1p10),
      size_key("head_dim", "the width of one head", 0x1p11),
      size_key("groups", "the groups of heads that share B and C", 0x1p10),
      size_key("state_size", "the width of B and C", 0x1p11),
      conv_kernel_key,
      float32_state_key,
  });

  explicit Mamba(const MixerSource& source) : StateMixer(source.own, "head_dim") {
    heads = source.own.size("heads");
    kv_heads = source.own.size("groups");
    head_dim = source.own.size("state_size");
    part = "mamba";
  }

  bool splits_evenly(std::int64_t width) const override {
    return heads % width == 0 && (kv_heads % width == 0 || kv_heads == 1);
  }

  std::vector<MatrixName> matrices() const override {
    return {{"in_proj", {"mixer.in_proj"}}, {"out_proj", {"mixer.out_proj"}}};
  }

  /// The first matrix also yields a gate for the output, and a step for each head.
  MixerLayers shard(const ShardContext& gpu) const override {
    MixerLayers layer = state_of(gpu);
    const std::int64_t values = layer.heads * value_dim;
    layer.projections = {
        gpu.matrix("in_proj", gpu.hidden_size, convolved(layer) + values + layer.heads),
        gpu.matrix("out_proj", values, gpu.hidden_size)};
    return layer;
  }
};

}  // namespace

std::vector<MixerKind> state_mixer_kinds() {
  return {mixer_kind<LinearAttention>("linear_attention", "the linear-attention layers",
                                      LinearAttention::keys),
          mixer_kind<Mamba>("mamba", "the Mamba2 layers", Mamba::keys)};
}

}  // namespace orrery
