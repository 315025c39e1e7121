// The top-level keys of a shape file.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/schema_version.hpp"
#include "spec/model/shape_section.hpp"

namespace orrery {
namespace {

// The bounds keep the weights under 2^60 bytes, and a block of the longest context under 2^62.
constexpr auto shape_keys = std::to_array<Key>({
    schema_version_key,
    {.name = "name", .type = Key::Type::text, .help = "the model's name", .required = true},
    {.name = "notes", .type = Key::Type::text, .help = "where the figures come from"},
    {.name = "model_type", .type = Key::Type::text, .help = "the architecture, as in config.json"},
    size_key("layers", "the number of transformer layers", max_layers),
    size_key("hidden_size", "the width of the residual stream", 0x1p17),
    size_key("attention_heads", "the number of query heads", 0x1p10),
    size_key("kv_heads", "the number of key and value heads", 0x1p10),
    size_key("head_dim", "the width of one head", 0x1p11),
    size_key("value_dim", "the width of a value head, if that differs", 0x1p11, false),
    size_key("intermediate_size", "the width of the dense MLP", 0x1p20, false),
    flag_key("gated_mlp", "whether the MLP has a gate matrix", true),
    size_key("vocab_size", "the number of tokens in the vocabulary", 0x1p22),
    flag_key("tied_embeddings", "whether the output head is the embedding matrix", true),
    size_key("max_context_tokens", "the longest context", max_context_limit),
    {.name = "dtype",
     .type = Key::Type::text,
     .help = "the checkpoint's type, such as bfloat16",
     .choices = "bfloat16 float16 float32",
     .required = true},
    quantization_key,
    {.name = "quantization_method",
     .type = Key::Type::text,
     .help = "the tool that quantised them, such as awq or modelopt"},
    scales_key,
    {.name = "kv_cache_quantization",
     .type = Key::Type::text,
     .help = "the KV cache type that the checkpoint asks for",
     .choices = "fp8"},
    weight_only_key,
    {.name = "unquantized", .help = "the parts that stay in dtype"},
    {.name = "formats", .help = "the parts that are quantised in another format"},
    flag_key("gated_attention", "whether attention's output has a gate"),
    {.name = "experts", .help = "the layers with a mixture of experts"},
    {.name = "dense_mlp", .help = "the layers whose MLP has another width, or that have none"},
    size_key("residual_streams", "the copies of the hidden state between layers", 0x1p6, false),
    size_key("layer_embedding_size", "the width of each layer's own embedding", 0x1p12, false),
    size_key("vision_parameters", "the weights of an image encoder", 0x1p40, false),
    size_key("audio_parameters", "the weights of an audio encoder", 0x1p40, false),
    {"mtp_layers", Key::Type::integer, "the checkpoint's layers for drafting", 0, max_layers},
    {.name = "mtp_attention", .type = Key::Type::text, .help = "their kind of attention"},
    flag_key("mtp_dense", "whether they have the dense MLP in a model with experts"),
    size_key("target_states", "the hidden states that an EAGLE head joins", 0x1p6, false),
    flag_key("remote_code", "whether the checkpoint comes with code of its own"),
});

}  // namespace

std::span<const MixerKind> mixer_kinds() {
  static const std::vector<MixerKind> kinds = [] {
    std::vector<MixerKind> all = softmax_mixer_kinds();
    std::ranges::copy(state_mixer_kinds(), std::back_inserter(all));
    std::ranges::copy(sparse_mixer_kinds(), std::back_inserter(all));
    std::stable_partition(all.begin(), all.end(), [](const MixerKind& kind) {
      return std::ranges::count(kind.keys, "layers", &Key::name) == 0;
    });
    return all;
  }();
  return kinds;
}

ModelShape read_model_shape(const Node& document) {
  check_schema_version(document);
  Problems problems;
  std::vector<Key> keys(shape_keys.begin(), shape_keys.end());
  for (const MixerKind& kind : mixer_kinds()) {
    keys.push_back(kind.key);
  }
  const ShapeSection top(document, keys, "", problems);
  const MatrixFormat format = read_matrix_format(top);
  ModelShape shape{.name = top.text("name"),
                   .model_type = top.text("model_type"),
                   .layers = top.size("layers"),
                   .hidden_size = top.size("hidden_size"),
                   .residual_streams = top.size("residual_streams", 1),
                   .layer_embedding_size = top.size("layer_embedding_size"),
                   .gated_mlp = top.flag("gated_mlp"),
                   .vocab_size = top.size("vocab_size"),
                   .tied_embeddings = top.flag("tied_embeddings"),
                   .max_context_tokens = top.size("max_context_tokens"),
                   .dtype = top.text("dtype"),
                   .quantization = format.quantization,
                   .weight_only = format.weight_only,
                   .scales = format.scales,
                   .quantization_method = top.text("quantization_method"),
                   .kv_cache_quantization = top.text("kv_cache_quantization"),
                   .vision_parameters = top.size("vision_parameters"),
                   .audio_parameters = top.size("audio_parameters"),
                   .target_states = top.size("target_states"),
                   .remote_code = top.flag("remote_code")};
  read_layer_groups(top, shape, problems);
  shape.mtp_layers = top.size("mtp_layers", shape.has_experts() ? 1 : 0);
  for (const char* key :
       {"weight_only", "unquantized", "formats", "scales", "quantization_method"}) {
    top.refuse_if(top.fields().has(key) && !top.fields().has("quantization"), key,
                  fmt::format("{} has no meaning without quantization", key),
                  "Add quantization, or remove this key.");
  }
  throw_if_any(problems);
  return shape;
}

}  // namespace orrery
