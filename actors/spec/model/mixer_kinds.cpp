// Every kind of mixer: its keys in a shape file, its matrices and its part on one GPU.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "spec/model/shape_section.hpp"

namespace orrery {
namespace {

void read_heads(Mixer& mixer, const ShapeSection& top) {
  mixer.heads = top.size("attention_heads");
  mixer.kv_heads = top.size("kv_heads");
  mixer.head_dim = mixer.rope_dim = top.size("head_dim");
}

void check_kv_heads(const Mixer& mixer, const ShapeSection& top, std::string_view key) {
  top.refuse_if(mixer.kv_heads > 0 && mixer.heads % mixer.kv_heads != 0, key,
                fmt::format("{} KV heads cannot serve {} attention heads evenly", mixer.kv_heads,
                            mixer.heads),
                "Make the attention heads a multiple of the KV heads.");
}

/// Softmax attention over cached keys and values: those of the whole context, or of a window.
struct GroupedQueryAttention : Mixer {
  static constexpr auto window_keys = std::to_array<Key>({
      size_key("layers", "how many layers have a window", max_layers),
      size_key("tokens", "the window's length", max_context_limit),
      flag_key("chunked", "whether a token attends only within its own chunk of that length"),
      size_key("kv_heads", "these layers' key and value heads", 0x1p10, false),
      size_key("head_dim", "the width of these layers' heads", 0x1p11, false),
  });

  explicit GroupedQueryAttention(const ShapeSection& top) : is_gated(top.flag("gated_attention")) {
    read_heads(*this, top);
  }

  GroupedQueryAttention(const ShapeSection& window, const ShapeSection& top)
      : GroupedQueryAttention(top) {
    kv_heads = window.size("kv_heads", kv_heads);
    head_dim = rope_dim = window.size("head_dim", head_dim);
    retention = window.flag("chunked") ? Retention::chunked : Retention::window;
    window_tokens = window.size("tokens");
    if (kv_heads != top.size("kv_heads")) {
      check_kv_heads(*this, top, "window_attention");
    }
    top.refuse_if(top.fields().has("latent_attention"), "window_attention",
                  "latent attention with a sliding window is not modelled",
                  "Remove one of the two.");
  }

  std::vector<MatrixName> matrices() const override {
    return {{"qkv_proj", {"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"}},
            {"o_proj", {"self_attn.o_proj"}}};
  }

  MixerLayers shard(const ShardContext& gpu) const override {
    const std::int64_t own_heads = heads / gpu.tensor_parallel_size;
    const auto own_kv_heads = std::max<std::int64_t>(1, kv_heads / gpu.tensor_parallel_size);
    const std::int64_t projected_heads = (is_gated ? 2 : 1) * own_heads + 2 * own_kv_heads;
    return {.heads = own_heads,
            .kv_heads = own_kv_heads,
            .key_dim = head_dim,
            .value_dim = head_dim,
            .retention = retention,
            .window_tokens = window_tokens,
            .projections = {gpu.matrix("qkv_proj", gpu.hidden_size, projected_heads * head_dim),
                            gpu.matrix("o_proj", own_heads * head_dim, gpu.hidden_size)},
            .kv_bytes_per_token = 2 * own_kv_heads * head_dim * gpu.kv_element_bytes};
  }

  /// Whether the query matrix also yields a gate for the output.
  bool is_gated;
};

/// Multi-head latent attention (MLA). A query head is `head_dim` + `rope_dim` wide.
struct LatentAttention : Mixer {
  static constexpr auto keys = std::to_array<Key>({
      size_key("query_rank", "the width of the queries' latent", 0x1p14, false),
      size_key("kv_rank", "the width of the cached latent", 0x1p14),
      size_key("rope_dim", "the width of a head's rotary part", 0x1p11),
      size_key("value_dim", "the width of a value head", 0x1p11),
  });

  LatentAttention(const ShapeSection& own, const ShapeSection& top)
      : query_rank(own.size("query_rank")),
        kv_rank(own.size("kv_rank")),
        value_dim(own.size("value_dim")) {
    read_heads(*this, top);
    rope_dim = own.size("rope_dim");
    // The published FP4 checkpoints keep MLA in 16 bits.
    stays_wide_in_fp4 = true;
  }

  std::vector<MatrixName> matrices() const override {
    std::vector<MatrixName> names;
    if (query_rank > 0) {
      names = {{"fused_qkv_a_proj", {"self_attn.q_a_proj", "self_attn.kv_a_proj_with_mqa"}},
               {"q_b_proj", {"self_attn.q_b_proj"}}};
    } else {
      names = {{"q_proj", {"self_attn.q_proj"}},
               {"kv_a_proj_with_mqa", {"self_attn.kv_a_proj_with_mqa"}}};
    }
    names.push_back({"kv_b_proj", {"self_attn.kv_b_proj"}});
    names.push_back({"o_proj", {"self_attn.o_proj"}});
    return names;
  }

  /// Every GPU computes and caches the whole latent; only the heads are divided.
  MixerLayers shard(const ShardContext& gpu) const override {
    const std::int64_t own_heads = heads / gpu.tensor_parallel_size;
    const std::int64_t key_dim = head_dim + rope_dim;
    const std::int64_t cached = kv_rank + rope_dim;
    std::vector<Matrix> projections;
    if (query_rank > 0) {
      projections = {gpu.matrix("fused_qkv_a_proj", gpu.hidden_size, query_rank + cached),
                     gpu.matrix("q_b_proj", query_rank, own_heads * key_dim)};
    } else {
      projections = {gpu.matrix("q_proj", gpu.hidden_size, own_heads * key_dim),
                     gpu.matrix("kv_a_proj_with_mqa", gpu.hidden_size, cached)};
      // The two read the same input, so in one format they are priced as one product.
      if (projections.front().format == projections.back().format) {
        projections.pop_back();
        projections.front().outputs += cached;
      }
    }
    projections.push_back(gpu.matrix("kv_b_proj", kv_rank, own_heads * (head_dim + value_dim)));
    projections.push_back(gpu.matrix("o_proj", own_heads * value_dim, gpu.hidden_size));
    return {.heads = own_heads,
            .kv_heads = 1,
            .key_dim = key_dim,
            .value_dim = value_dim,
            .latent_key_dim = cached,
            .latent_value_dim = kv_rank,
            .projections = std::move(projections),
            .kv_bytes_per_token = cached * gpu.kv_element_bytes};
  }

  /// Zero if queries are projected in one step.
  std::int64_t query_rank;
  std::int64_t kv_rank;
  std::int64_t value_dim;
};

/// The gated delta rule, which keeps a state of fixed size in place of keys and values.
struct LinearAttention : Mixer {
  static constexpr auto keys = std::to_array<Key>({
      size_key("layers", "how many layers have linear attention", max_layers),
      size_key("key_heads", "the number of query and key heads", 0x1p10),
      size_key("value_heads", "the number of value heads", 0x1p10),
      size_key("key_dim", "the width of a key head", 0x1p11),
      size_key("value_dim", "the width of a value head", 0x1p11),
      size_key("conv_kernel", "the length of the convolution", 0x1p6),
      flag_key("float32_state", "whether the state is kept in 32 bits"),
  });

  LinearAttention(const ShapeSection& own, const ShapeSection& /*top*/)
      : value_dim(own.size("value_dim")),
        conv_kernel(own.size("conv_kernel")),
        has_float32_state(own.flag("float32_state")) {
    heads = own.size("value_heads");
    kv_heads = own.size("key_heads");
    head_dim = own.size("key_dim");
    retention = Retention::state;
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
    const std::int64_t value_heads = heads / gpu.tensor_parallel_size;
    const std::int64_t key_heads = kv_heads / gpu.tensor_parallel_size;
    const std::int64_t values = value_heads * value_dim;
    const std::int64_t convolved = 2 * key_heads * head_dim + values;
    // The first matrix also yields a gate for the output, and the second two scalars for each head.
    return {.heads = value_heads,
            .kv_heads = key_heads,
            .key_dim = head_dim,
            .value_dim = value_dim,
            .retention = retention,
            .projections = {gpu.matrix("in_proj_qkvz", gpu.hidden_size, convolved + values),
                            unquantized_matrix(gpu.hidden_size, 2 * value_heads, gpu.element_bytes),
                            gpu.matrix("out_proj", values, gpu.hidden_size)},
            .state_bytes = convolved * (conv_kernel - 1) * gpu.element_bytes +
                           values * head_dim * (has_float32_state ? 4 : gpu.element_bytes)};
  }

  std::int64_t value_dim;
  std::int64_t conv_kernel;
  /// Whether the state is kept in 32 bits, whatever the type of the activations.
  bool has_float32_state;
};

template <class Kind>
constexpr MixerKind mixer_kind(std::string_view key, std::string_view help,
                               std::span<const Key> keys) {
  return {{.name = key, .help = help},
          keys,
          [](const ShapeSection& own, const ShapeSection& top) -> std::shared_ptr<Mixer> {
            return std::make_shared<Kind>(own, top);
          }};
}

constexpr auto known_mixer_kinds = std::to_array<MixerKind>({
    mixer_kind<GroupedQueryAttention>("window_attention", "the sliding-window layers",
                                      GroupedQueryAttention::window_keys),
    mixer_kind<LinearAttention>("linear_attention", "the linear-attention layers",
                                LinearAttention::keys),
    mixer_kind<LatentAttention>("latent_attention", "the sizes of multi-head latent attention",
                                LatentAttention::keys),
});

}  // namespace

std::span<const MixerKind> mixer_kinds() {
  return known_mixer_kinds;
}

std::shared_ptr<Mixer> read_full_attention(const ShapeSection& top) {
  const auto mixer = std::make_shared<GroupedQueryAttention>(top);
  check_kv_heads(*mixer, top, "kv_heads");
  return mixer;
}

}  // namespace orrery
