#include "spec/model/model_shape.hpp"

#include <fmt/core.h>

#include <array>

#include "base/schema_version.hpp"

namespace orrery {
namespace {

constexpr Key size_key(std::string_view name, std::string_view help, double max,
                       bool required = true) {
  return {name, Key::Type::integer, help, 1, max, {}, required};
}

constexpr Key flag_key(std::string_view name, std::string_view help, bool required = false) {
  return {.name = name, .type = Key::Type::boolean, .help = help, .required = required};
}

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
    {.name = "window_attention", .help = "the sliding-window layers"},
    {.name = "linear_attention", .help = "the linear-attention layers"},
    {.name = "latent_attention", .help = "the sizes of multi-head latent attention"},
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

constexpr auto unquantized_keys = std::to_array<Key>({
    flag_key("attention", "full and window attention"),
    flag_key("linear_attention", "linear attention"),
    flag_key("dense_mlp", "the dense MLP"),
    flag_key("shared_experts", "the shared experts"),
    flag_key("experts", "the routed experts"),
});

constexpr auto window_keys = std::to_array<Key>({
    size_key("layers", "how many layers have a window", 0x1p10),
    size_key("tokens", "the window's length", max_context_limit),
    flag_key("chunked", "whether a token attends only within its own chunk of that length"),
    size_key("kv_heads", "these layers' key and value heads", 0x1p10, false),
    size_key("head_dim", "the width of these layers' heads", 0x1p11, false),
});

constexpr auto linear_keys = std::to_array<Key>({
    size_key("layers", "how many layers have linear attention", 0x1p10),
    size_key("key_heads", "the number of query and key heads", 0x1p10),
    size_key("value_heads", "the number of value heads", 0x1p10),
    size_key("key_dim", "the width of a key head", 0x1p11),
    size_key("value_dim", "the width of a value head", 0x1p11),
    size_key("conv_kernel", "the length of the convolution", 0x1p6),
    flag_key("float32_state", "whether the state is kept in 32 bits"),
});

constexpr auto latent_keys = std::to_array<Key>({
    size_key("query_rank", "the width of the queries' latent", 0x1p14, false),
    size_key("kv_rank", "the width of the cached latent", 0x1p14),
    size_key("rope_dim", "the width of a head's rotary part", 0x1p11),
    size_key("value_dim", "the width of a value head", 0x1p11),
});

constexpr auto expert_keys = std::to_array<Key>({
    size_key("layers", "how many layers have experts", 0x1p10),
    size_key("count", "the routed experts in a layer", 0x1p12),
    size_key("active", "how many of them a token is routed to", 0x1p12),
    size_key("intermediate_size", "the width of one expert", 0x1p16),
    size_key("shared_intermediate_size", "the summed width of the shared experts", 0x1p20, false),
});

/// A map of a shape file. What it leaves out reads as zero or false.
class ShapeSection {
 public:
  ShapeSection(const Node& map, std::span<const Key> keys, std::string path, Problems& problems)
      : fields_(map, keys, std::move(path), problems), problems_(&problems) {}

  ShapeSection section(const std::string& key, std::span<const Key> keys) const {
    const Node* map = fields_.node(key);
    return map != nullptr ? ShapeSection(*map, keys, key, *problems_)
                          : ShapeSection({}, {}, key, *problems_);
  }
  std::int64_t size(std::string_view key, std::int64_t otherwise = 0) const {
    return fields_.integer(key).value_or(otherwise);
  }
  bool flag(std::string_view key) const { return fields_.boolean(key).value_or(false); }
  std::string text(std::string_view key) const { return fields_.text(key).value_or(""); }
  const Fields& fields() const { return fields_; }

 private:
  Fields fields_;
  Problems* problems_;
};

void read_layer_kinds(const ShapeSection& top, ModelShape& shape) {
  const ShapeSection window = top.section("window_attention", window_keys);
  if (window.size("layers") > 0) {
    shape.window_attention = {window.size("layers"), window.size("tokens"),
                              window.size("kv_heads", shape.kv_heads),
                              window.size("head_dim", shape.head_dim), window.flag("chunked")};
  }
  const ShapeSection linear = top.section("linear_attention", linear_keys);
  shape.linear_attention = {linear.size("layers"),       linear.size("key_heads"),
                            linear.size("value_heads"),  linear.size("key_dim"),
                            linear.size("value_dim"),    linear.size("conv_kernel"),
                            linear.flag("float32_state")};
  const ShapeSection latent = top.section("latent_attention", latent_keys);
  shape.latent_attention = {latent.size("query_rank"), latent.size("kv_rank"),
                            latent.size("rope_dim"), latent.size("value_dim")};
  const ShapeSection experts = top.section("experts", expert_keys);
  shape.experts = {experts.size("layers"), experts.size("count"), experts.size("active"),
                   experts.size("intermediate_size"), experts.size("shared_intermediate_size")};
  const ShapeSection scales = top.section("scales", scale_keys);
  shape.scales = {scales.size("bits"), scales.size("inputs"), scales.size("outputs", 1)};
  shape.mtp_layers = top.size("mtp_layers", shape.experts.layers > 0 ? 1 : 0);
  const ShapeSection kept = top.section("unquantized", unquantized_keys);
  shape.unquantized = {kept.flag("attention"), kept.flag("linear_attention"),
                       kept.flag("dense_mlp"), kept.flag("shared_experts"), kept.flag("experts")};
}

void check_consistency(const ModelShape& shape, const Fields& fields, Problems& problems) {
  const auto refuse_if = [&](bool is_wrong, std::string_view key, std::string cause,
                             const char* remedy) {
    if (is_wrong) {
      problems.push_back({fields.where(key), std::move(cause), remedy});
    }
  };
  const auto check_heads = [&](std::string_view key, std::int64_t kv_heads) {
    refuse_if(kv_heads > 0 && shape.attention_heads % kv_heads != 0, key,
              fmt::format("{} KV heads cannot serve {} attention heads evenly", kv_heads,
                          shape.attention_heads),
              "Make the attention heads a multiple of the KV heads.");
  };
  check_heads("kv_heads", shape.kv_heads);
  if (shape.window_attention.kv_heads != shape.kv_heads) {
    check_heads("window_attention", shape.window_attention.kv_heads);
  }
  const ModelShape::Experts& experts = shape.experts;
  refuse_if(experts.count > 0 && experts.active > experts.count, "experts",
            fmt::format("{} experts of {} cannot be active", experts.active, experts.count),
            "Route a token to no more experts than there are.");
  refuse_if(!fields.has("intermediate_size") && shape.dense_layers() > 0, "intermediate_size",
            "intermediate_size is missing", "Add it: the width of the dense MLP.");
  refuse_if(shape.latent_attention.kv_rank > 0 && shape.window_attention.layers > 0,
            "window_attention", "latent attention with a sliding window is not modelled",
            "Remove one of the two.");
  for (const char* key : {"weight_only", "unquantized", "scales", "quantization_method"}) {
    refuse_if(fields.has(key) && !fields.has("quantization"), key,
              fmt::format("{} has no meaning without quantization", key),
              "Add quantization, or remove this key.");
  }
  if (shape.layers == 0) {
    return;
  }
  refuse_if(shape.full_attention_layers() < 0 || shape.dense_layers() < 0, "layers",
            fmt::format("the kinds of layer add up to more than the {} layers", shape.layers),
            "Count every layer under 'layers', and each kind's own under its key.");
  refuse_if(shape.linear_attention.layers == shape.layers, "linear_attention",
            "a model with linear attention only, and no KV cache, is not modelled",
            "Use a model with at least one full or window layer.");
}

}  // namespace

ModelShape read_model_shape(const Node& document) {
  check_schema_version(document);
  Problems problems;
  const ShapeSection top(document, shape_keys, "", problems);
  ModelShape shape{.name = top.text("name"),
                   .model_type = top.text("model_type"),
                   .layers = top.size("layers"),
                   .hidden_size = top.size("hidden_size"),
                   .attention_heads = top.size("attention_heads"),
                   .kv_heads = top.size("kv_heads"),
                   .head_dim = top.size("head_dim"),
                   .intermediate_size = top.size("intermediate_size"),
                   .gated_mlp = top.flag("gated_mlp"),
                   .vocab_size = top.size("vocab_size"),
                   .tied_embeddings = top.flag("tied_embeddings"),
                   .max_context_tokens = top.size("max_context_tokens"),
                   .dtype = top.text("dtype"),
                   .quantization = top.text("quantization"),
                   .quantization_method = top.text("quantization_method"),
                   .kv_cache_quantization = top.text("kv_cache_quantization"),
                   .weight_only = top.flag("weight_only"),
                   .gated_attention = top.flag("gated_attention"),
                   .vision_parameters = top.size("vision_parameters"),
                   .remote_code = top.flag("remote_code")};
  read_layer_kinds(top, shape);
  check_consistency(shape, top.fields(), problems);
  throw_if_any(problems);
  if (shape.dense_layers() == 0) {
    shape.intermediate_size = 0;
  }
  return shape;
}

}  // namespace orrery
