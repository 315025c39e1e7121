// Attention to every token of a context or a window. Each kind has its keys in a shape file, its
// matrices and its part on one GPU.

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
      size_key("tokens", "the window's length", max_context_limit),
      flag_key("chunked", "whether a token attends only within its own chunk of that length"),
      size_key("layers", "how many layers are of this kind", max_layers),
      size_key("attention_heads", "these layers' query heads", 0x1p10, false),
      size_key("kv_heads", "these layers' key and value heads", 0x1p10, false),
      size_key("head_dim", "the width of these layers' heads", 0x1p11, false),
      size_key("value_dim", "the width of their value heads, if that differs", 0x1p11, false),
      flag_key("reuses_kv", "whether they read an earlier layer's cache, and have none"),
  });
  static constexpr std::span<const Key> full_keys = std::span(window_keys).subspan(2);

  explicit GroupedQueryAttention(const ShapeSection& top)
      : value_dim(top.size("value_dim", top.size("head_dim"))),
        is_gated(top.flag("gated_attention")) {
    read_heads(*this, top);
  }

  explicit GroupedQueryAttention(const MixerSource& source) : GroupedQueryAttention(source.top) {
    const ShapeSection& own = source.own;
    const ShapeSection& top = source.top;
    heads = own.size("attention_heads", heads);
    kv_heads = own.size("kv_heads", kv_heads);
    head_dim = rope_dim = own.size("head_dim", head_dim);
    value_dim = own.size("value_dim", own.size("head_dim", value_dim));
    reuses_kv = own.flag("reuses_kv");
    window_tokens = own.size("tokens");
    if (window_tokens > 0) {
      retention = own.flag("chunked") ? Retention::chunked : Retention::window;
    }
    const char* key = window_tokens > 0 ? "window_attention" : "full_attention";
    if (kv_heads != top.size("kv_heads") || heads != top.size("attention_heads")) {
      check_kv_heads(*this, top, key);
    }
    top.refuse_if(source.plain->kind != "full_attention", key,
                  fmt::format("{} beside {} is not modelled", source.plain->kind, key),
                  "Remove one of the two.");
  }

  std::vector<MatrixName> matrices() const override {
    std::vector<std::string> joined{"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"};
    joined.resize(reuses_kv ? 1 : 3);
    return {{"qkv_proj", joined}, {"o_proj", {"self_attn.o_proj"}}};
  }

  MixerLayers shard(const ShardContext& gpu) const override {
    const std::int64_t own_heads = heads / gpu.tensor_parallel_size;
    const auto own_kv_heads = std::max<std::int64_t>(1, kv_heads / gpu.tensor_parallel_size);
    const std::int64_t entry = own_kv_heads * (head_dim + value_dim);
    const std::int64_t cached = reuses_kv ? 0 : entry;
    const std::int64_t queries = own_heads * (head_dim + (is_gated ? value_dim : 0));
    return {.heads = own_heads,
            .kv_heads = own_kv_heads,
            .key_dim = head_dim,
            .value_dim = value_dim,
            .retention = retention,
            .window_tokens = window_tokens,
            .projections = {gpu.matrix("qkv_proj", gpu.hidden_size, queries + cached),
                            gpu.matrix("o_proj", own_heads * value_dim, gpu.hidden_size)},
            .kv_bytes_per_token = cached * gpu.kv_element_bytes,
            .entry_bytes = entry * gpu.kv_element_bytes};
  }

  std::int64_t value_dim;
  /// Whether the query matrix also yields a gate for the output.
  bool is_gated;
  bool reuses_kv = false;
};

/// Multi-head latent attention (MLA). A query head is `head_dim` + `rope_dim` wide.
struct LatentAttention : Mixer {
  static constexpr auto keys = std::to_array<Key>({
      size_key("query_rank", "the width of the queries' latent", 0x1p14, false),
      size_key("kv_rank", "the width of the cached latent", 0x1p14),
      size_key("rope_dim", "the width of a head's rotary part", 0x1p11),
      size_key("value_dim", "the width of a value head", 0x1p11),
  });

  explicit LatentAttention(const MixerSource& source)
      : kv_rank(source.own.size("kv_rank")),
        value_dim(source.own.size("value_dim")),
        is_gated(source.top.flag("gated_attention")) {
    read_heads(*this, source.top);
    query_rank = source.own.size("query_rank");
    rope_dim = source.own.size("rope_dim");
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
    if (is_gated) {
      names.push_back({"g_proj", {"self_attn.g_proj"}});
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
    if (is_gated) {
      projections.push_back(gpu.matrix("g_proj", gpu.hidden_size, own_heads * value_dim));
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
            .kv_bytes_per_token = cached * gpu.kv_element_bytes,
            .entry_bytes = cached * gpu.kv_element_bytes};
  }

  std::int64_t kv_rank;
  std::int64_t value_dim;
  bool is_gated;
};

/// Stands in a layer that is only an MLP.
struct NoAttention : Mixer {
  static constexpr auto keys =
      std::to_array<Key>({size_key("layers", "how many layers have no attention", max_layers)});

  explicit NoAttention(const MixerSource& /*source*/) { is_present = false; }

  bool splits_evenly(std::int64_t /*width*/) const override { return true; }
  std::vector<MatrixName> matrices() const override { return {}; }
  MixerLayers shard(const ShardContext& /*gpu*/) const override { return {}; }
};

}  // namespace

std::vector<MixerKind> softmax_mixer_kinds() {
  using Grouped = GroupedQueryAttention;
  return {
      mixer_kind<LatentAttention>("latent_attention", "the sizes of multi-head latent attention",
                                  LatentAttention::keys),
      mixer_kind<Grouped>("window_attention", "the sliding-window layers", Grouped::window_keys),
      mixer_kind<Grouped>("full_attention", "the full layers with sizes of their own",
                          Grouped::full_keys),
      mixer_kind<NoAttention>("no_attention", "the layers that are only an MLP",
                              NoAttention::keys)};
}

std::shared_ptr<Mixer> read_full_attention(const ShapeSection& top) {
  const auto mixer = std::make_shared<GroupedQueryAttention>(top);
  check_kv_heads(*mixer, top, "kv_heads");
  return mixer;
}

}  // namespace orrery
