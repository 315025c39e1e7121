// Attention to part of a long context: to tokens that an indexer chose, or to summaries of them.

#include <algorithm>
#include <array>

#include "spec/model/shape_section.hpp"

namespace orrery {
namespace {

constexpr Key index_heads_key = size_key("index_heads", "the indexer's heads", 0x1p10, false);
constexpr Key index_dim_key = size_key("index_dim", "the width of its heads", 0x1p11, false);

/// DeepSeek's FP8 entries keep the rotary columns in 16 bits, and have scales for the others.
std::int64_t packed_entry_bytes(std::int64_t columns, std::int64_t rope_dim,
                                std::int64_t scales_bytes) {
  return columns + rope_dim + scales_bytes;
}

/// A mixer that is the model's plain attention with something added.
struct ExtendedAttention : Mixer {
  explicit ExtendedAttention(const MixerSource& source)
      : Mixer(*source.plain),
        plain(source.plain),
        index_heads(source.own.size("index_heads")),
        index_dim(source.own.size("index_dim")) {
    const bool is_latent = plain->kind != "full_attention";
    general_kind = is_latent ? "latent_attention" : "";
    const ShapeSection& own = source.own;
    own.refuse_if(own.fields().has("index_heads") != own.fields().has("index_dim"), "index_heads",
                  "an indexer needs both index_heads and index_dim", "Give both, or neither.");
    own.refuse_if(index_heads > 0 && is_latent && query_rank == 0, "index_heads",
                  "the indexer of latent attention reads the queries' latent, and there is none",
                  "Add query_rank to the attention's section.");
  }

  bool splits_evenly(std::int64_t width) const override { return plain->splits_evenly(width); }

  std::vector<MatrixName> matrices() const override {
    std::vector<MatrixName> names = plain->matrices();
    if (index_heads > 0 && query_rank > 0) {
      names.push_back({"indexer_wq_b", {"self_attn.indexer.wq_b"}});
    }
    return names;
  }

  /// DeepSeek's indexer is whole on every GPU. It caches FP8 keys, with a scale of 32 bits for each
  /// 128 columns. `key_outputs` are the columns that it makes a key from.
  void add_latent_indexer(MixerLayers& layer, const ShardContext& gpu,
                          std::int64_t key_outputs) const {
    layer.indexer = {index_heads, index_dim, index_dim + (index_dim + 127) / 128 * 4, true};
    layer.projections.insert(
        layer.projections.end() - 1,
        {gpu.matrix("indexer_wq_b", query_rank, index_heads * index_dim),
         unquantized_matrix(gpu.hidden_size, key_outputs + index_heads, gpu.element_bytes)});
  }

  std::shared_ptr<const Mixer> plain;
  /// Zero in a layer without an indexer.
  std::int64_t index_heads;
  std::int64_t index_dim;
};

/// Each query attends to the tokens that an indexer chose: the layer's own, or an earlier one's.
struct SparseAttention : ExtendedAttention {
  static constexpr auto keys = std::to_array<Key>({
      size_key("layers", "how many layers are of this kind", max_layers),
      size_key("tokens", "how many tokens a query attends to", max_context_limit),
      size_key("block_tokens", "the blocks in which they are chosen", 0x1p12, false),
      index_heads_key,
      index_dim_key,
  });

  explicit SparseAttention(const MixerSource& source)
      : ExtendedAttention(source), block_tokens(source.own.size("block_tokens", 1)) {
    window_tokens = source.own.size("tokens");
    source.top.refuse_if(plain->kind == "shared_kv_attention", "sparse_attention",
                         "sparse_attention beside shared_kv_attention is not modelled",
                         "Describe these layers under compressed_attention.");
  }

  MixerLayers shard(const ShardContext& gpu) const override {
    MixerLayers layer = plain->shard(gpu);
    layer.window_tokens = window_tokens;
    layer.gathers = layer.latent_key_dim > 0;
    if (layer.gathers && gpu.kv_element_bytes == 1) {
      layer.entry_bytes =
          packed_entry_bytes(layer.latent_key_dim, rope_dim, layer.latent_value_dim / 128 * 4);
    }
    if (index_heads > 0 && layer.gathers) {
      add_latent_indexer(layer, gpu, index_dim);
    } else if (index_heads > 0) {
      // MiniMax's indexer has a head for each KV head, and one key in the activations' type.
      const auto own_heads = std::max<std::int64_t>(1, index_heads / gpu.tensor_parallel_size);
      layer.indexer = {own_heads, index_dim, index_dim * gpu.element_bytes};
      layer.projections.front().outputs += (own_heads + 1) * index_dim;
    }
    layer.indexer.run_entries = block_tokens;
    layer.kv_bytes_per_token = layer.entry_bytes + layer.indexer.entry_bytes;
    return layer;
  }

  std::int64_t block_tokens;
};

/// DeepSeek-V4's attention to the latest tokens. One cached vector of `head_dim` is the key and the
/// value of all heads, and groups of heads pass through a latent on the way out.
struct SharedKvAttention : Mixer {
  static constexpr auto keys = std::to_array<Key>({
      size_key("query_rank", "the width of the queries' latent", 0x1p14),
      size_key("rope_dim", "the rotary columns of a head", 0x1p11),
      size_key("output_groups", "the groups of heads in the output projection", 0x1p10),
      size_key("output_rank", "the width of a group's latent", 0x1p14),
      size_key("local_tokens", "the latest tokens, to which every layer attends", 0x1p16),
  });

  explicit SharedKvAttention(const MixerSource& source)
      : output_groups(source.own.size("output_groups", 1)),
        output_rank(source.own.size("output_rank")),
        local_tokens(source.own.size("local_tokens")) {
    heads = source.top.size("attention_heads");
    kv_heads = 1;
    head_dim = source.top.size("head_dim");
    rope_dim = source.own.size("rope_dim");
    query_rank = source.own.size("query_rank");
    general_kind = "latent_attention";
  }

  bool splits_evenly(std::int64_t width) const override {
    return heads % width == 0 && output_groups % width == 0;
  }

  std::vector<MatrixName> matrices() const override {
    return {{"fused_wqa_wkv", {"self_attn.wq_a", "self_attn.wkv"}},
            {"wq_b", {"self_attn.wq_b"}},
            {"wo_a", {"self_attn.wo_a"}},
            {"wo_b", {"self_attn.wo_b"}}};
  }

  MixerLayers shard(const ShardContext& gpu) const override {
    const std::int64_t own_heads = heads / gpu.tensor_parallel_size;
    const std::int64_t latents = output_groups / gpu.tensor_parallel_size * output_rank;
    const std::int64_t entry_bytes = gpu.kv_element_bytes == 1
                                         ? packed_entry_bytes(head_dim, rope_dim, head_dim / 64)
                                         : head_dim * gpu.kv_element_bytes;
    return {.heads = own_heads,
            .kv_heads = 1,
            .key_dim = head_dim,
            .value_dim = head_dim,
            .latent_key_dim = head_dim,
            .latent_value_dim = head_dim,
            .projections = {gpu.matrix("fused_wqa_wkv", gpu.hidden_size, query_rank + head_dim),
                            gpu.matrix("wq_b", query_rank, own_heads * head_dim),
                            gpu.matrix("wo_a", heads * head_dim / output_groups, latents),
                            gpu.matrix("wo_b", latents, gpu.hidden_size)},
            .state_bytes = local_tokens * entry_bytes,
            .entry_bytes = entry_bytes,
            .entry_tokens = 0,
            .local_tokens = local_tokens,
            .gathers = true};
  }

  std::int64_t output_groups;
  std::int64_t output_rank;
  std::int64_t local_tokens;
};

/// Shared-KV attention that also reads older tokens, of which each run is summed up in one entry.
struct CompressedAttention : ExtendedAttention {
  static constexpr auto keys = std::to_array<Key>({
      size_key("layers", "how many layers are of this kind", max_layers),
      size_key("ratio", "the tokens for which one entry is cached", 0x1p10),
      flag_key("overlaps", "whether an entry also draws on the tokens of the one before"),
      size_key("entries", "how many entries a query attends to, if not all", 0x1p16, false),
      index_heads_key,
      index_dim_key,
  });

  explicit CompressedAttention(const MixerSource& source)
      : ExtendedAttention(source),
        ratio(source.own.size("ratio", 1)),
        spans(source.own.flag("overlaps") ? 2 : 1) {
    window_tokens = ratio * source.own.size("entries");
    source.top.refuse_if(plain->kind != "shared_kv_attention", "compressed_attention",
                         "compressed_attention builds on shared_kv_attention, which is missing",
                         "Add that section.");
  }

  MixerLayers shard(const ShardContext& gpu) const override {
    MixerLayers layer = plain->shard(gpu);
    layer.window_tokens = window_tokens;
    layer.entry_tokens = ratio;
    // A compressor makes a value and a weight for each column, and keeps those of the tokens that
    // it has yet to sum up, in 32 bits. The indexer has one too.
    const auto compressed = [&](std::int64_t columns) {
      layer.state_bytes += spans * ratio * 2 * spans * columns * 4;
      return 2 * spans * columns;
    };
    layer.projections.insert(
        layer.projections.end() - 1,
        unquantized_matrix(gpu.hidden_size, compressed(head_dim), gpu.element_bytes));
    if (index_heads > 0) {
      add_latent_indexer(layer, gpu, compressed(index_dim));
    }
    layer.kv_bytes_per_token = (layer.entry_bytes + layer.indexer.entry_bytes + ratio - 1) / ratio;
    return layer;
  }

  std::int64_t ratio;
  /// The runs of `ratio` tokens that an entry draws on.
  std::int64_t spans;
};

}  // namespace

std::vector<MixerKind> sparse_mixer_kinds() {
  return {mixer_kind<SharedKvAttention>("shared_kv_attention",
                                        "the sizes of attention whose keys are its values",
                                        SharedKvAttention::keys),
          mixer_kind<SparseAttention>("sparse_attention", "the layers that attend to chosen tokens",
                                      SparseAttention::keys),
          mixer_kind<CompressedAttention>("compressed_attention",
                                          "the layers that attend to summaries of tokens",
                                          CompressedAttention::keys)};
}

}  // namespace orrery
