// The top-level keys of a shape file.

#include <fmt/core.h>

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
    {.name = "quantization",
     .type = Key::Type::text,
     .help = "the format of the layers' weights",
     .choices = "fp8 int8 mxfp4 nvfp4 int4"},
    {.name = "quantization_method",
     .type = Key::Type::text,
     .help = "the tool that quantised them, such as awq or modelopt"},
    {.name = "scales", .help = "how many weights share a scale, and its size"},
    {.name = "kv_cache_quantization",
     .type = Key::Type::text,
     .help = "the KV cache type that the checkpoint asks for",
     .choices = "fp8"},
    flag_key("weight_only", "whether quantised weights are widened for the arithmetic"),
    {.name = "unquantized", .help = "the parts that stay in dtype"},
    flag_key("gated_attention", "whether attention's output has a gate"),
    {.name = "experts", .help = "the layers with a mixture of experts"},
    size_key("vision_parameters", "the weights of an image encoder", 0x1p40, false),
    {"mtp_layers", Key::Type::integer, "the checkpoint's layers for drafting", 0, max_layers},
    flag_key("remote_code", "whether the checkpoint comes with code of its own"),
});

constexpr auto scale_keys = std::to_array<Key>({
    size_key("bits", "the bits of a scale and its zero point", 64),
    size_key("inputs", "the group size: weights of a row that share a scale", 0x1p20, false),
    size_key("outputs", "the rows that share it", 0x1p20, false),
});

}  // namespace

ModelShape read_model_shape(const Node& document) {
  check_schema_version(document);
  Problems problems;
  std::vector<Key> keys(shape_keys.begin(), shape_keys.end());
  for (const MixerKind& kind : mixer_kinds()) {
    keys.push_back(kind.key);
  }
  const ShapeSection top(document, keys, "", problems);
  const ShapeSection scales = top.section("scales", scale_keys);
  ModelShape shape{
      .name = top.text("name"),
      .model_type = top.text("model_type"),
      .layers = top.size("layers"),
      .hidden_size = top.size("hidden_size"),
      .gated_mlp = top.flag("gated_mlp"),
      .vocab_size = top.size("vocab_size"),
      .tied_embeddings = top.flag("tied_embeddings"),
      .max_context_tokens = top.size("max_context_tokens"),
      .dtype = top.text("dtype"),
      .quantization = top.text("quantization"),
      .weight_only = top.flag("weight_only"),
      .scales = {scales.size("bits"), scales.size("inputs"), scales.size("outputs", 1)},
      .quantization_method = top.text("quantization_method"),
      .kv_cache_quantization = top.text("kv_cache_quantization"),
      .vision_parameters = top.size("vision_parameters"),
      .remote_code = top.flag("remote_code")};
  read_layer_groups(top, shape, problems);
  shape.mtp_layers = top.size("mtp_layers", shape.has_experts() ? 1 : 0);
  for (const char* key : {"weight_only", "unquantized", "scales", "quantization_method"}) {
    top.refuse_if(top.fields().has(key) && !top.fields().has("quantization"), key,
                  fmt::format("{} has no meaning without quantization", key),
                  "Add quantization, or remove this key.");
  }
  throw_if_any(problems);
  return shape;
}

}  // namespace orrery
