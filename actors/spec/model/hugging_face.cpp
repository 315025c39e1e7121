#include "spec/model/hugging_face.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/document.hpp"
#include "spec/model/gpu_shard.hpp"
#include "spec/model/hugging_face_config.hpp"

namespace orrery {
namespace {

/// A `model_type`, and what it implies for keys that a config leaves out.
struct Architecture {
  std::string_view model_type;
  std::string_view implied;
};

constexpr auto architectures = std::to_array<Architecture>({
    {"deepseek_v2"},
    {"deepseek_v3"},
    {"gemma", "tie_word_embeddings: true, num_key_value_heads: 16, head_dim: 256"},
    {"gemma2",
     "tie_word_embeddings: true, num_key_value_heads: 4, head_dim: 256, sliding_window: 4096, "
     "sliding_window_pattern: 2"},
    {"gemma3_text",
     "tie_word_embeddings: true, num_attention_heads: 8, num_key_value_heads: 4, head_dim: 256, "
     "vocab_size: 262208, max_position_embeddings: 131072, sliding_window: 4096, "
     "sliding_window_pattern: 6"},
    {"gemma4_text", "tie_word_embeddings: true, sliding_window_pattern: 6"},
    {"glm4_moe"},
    {"gpt_neox", "gated_mlp: false"},
    {"gpt_oss", "head_dim: 64, sliding_window_pattern: 2"},
    {"granite"},
    {"kimi_k2", "auto_map: true"},
    {"llama"},
    {"llama4_text",
     "head_dim: 128, attention_chunk_size: 8192, sliding_window_pattern: 4, n_shared_experts: 1"},
    {"minimax_m2", "auto_map: true"},
    {"mistral", "num_key_value_heads: 8"},
    {"mixtral", "num_key_value_heads: 8"},
    {"olmo2"},
    {"olmoe"},
    {"phi", "gated_mlp: false"},
    {"phi3"},
    {"qwen2", "num_key_value_heads: 32, use_sliding_window: false"},
    {"qwen2_moe", "num_key_value_heads: 16, use_sliding_window: false"},
    {"qwen3", "num_key_value_heads: 32, head_dim: 128, use_sliding_window: false"},
    {"qwen3_5_moe_text", "attn_output_gate: true, full_attention_interval: 4"},
    {"qwen3_5_text", "attn_output_gate: true, full_attention_interval: 4"},
    {"qwen3_moe", "num_key_value_heads: 4, use_sliding_window: false"},
    {"qwen3_next", "attn_output_gate: true, full_attention_interval: 4, mtp_num_hidden_layers: 1"},
});

/// The language model's keys. One that a nested config leaves out may stand in the outer one.
Node language_config(const Node& config) {
  const Node& nested = config_value(config, {"text_config", "llm_config", "language_config"});
  Node text = nested.is_map() ? nested : config;
  for (const char* key : {"tie_word_embeddings", "torch_dtype", "dtype", "quantization_config",
                          "compression_config", "auto_map"}) {
    if (config_value(text, {key}).is_null()) {
      text.set(key, config_value(config, {key}));
    }
  }
  return text;
}

/// Unknown keys are let be, so one that an editor has spoilt would silently take its default.
void refuse_spoilt_keys(const Node& map, Problems& problems) {
  for (const Node& entry : map.children()) {
    const std::string& key = entry.key();
    const auto is_at_an_end = [&](std::string_view mark) {
      return key.starts_with(mark) || key.ends_with(mark);
    };
    constexpr std::array marks{" ",      "\"",     "\u00a0", "\u200b",
                               "\u2018", "\u2019", "\u201c", "\u201d"};
    if (std::ranges::any_of(marks, is_at_an_end) && problems.size() <= most_problems) {
      problems.push_back({entry.where(),
                          "the key " + in_quotes(key) + " has a stray quote, space or comment",
                          "Write its name alone between straight quotes, as in \"head_dim\"."});
    } else if (key.ends_with("_config") || key.starts_with("rope_")) {
      refuse_spoilt_keys(entry, problems);
    }
  }
}

void refuse_features(const Node& config, const Node& text, Problems& problems) {
  const auto refuse = [&](const Node& map, std::initializer_list<std::string_view> keys,
                          const char* feature) {
    if (const Node& value = config_value(map, keys); !value.is_null() && as_number(value) != 0.0) {
      problems.push_back(not_modelled(value, feature));
    }
  };
  refuse(text, {"index_topk"}, "sparse attention with an indexer");
  refuse(text, {"hybrid_override_pattern", "layers_block_type", "mamba_d_state"},
         "a hybrid with Mamba layers");
  refuse(text, {"num_kv_shared_layers"}, "a KV cache that layers share");
  refuse(text, {"hidden_size_per_layer_input"}, "an embedding for each layer");
  refuse(text, {"cross_attention_layers"}, "cross-attention");
  refuse(config, {"audio_config"}, "an audio encoder");
  for (const Node& kind : config_value(text, {"layer_types"}).children()) {
    if (kind.text() != "full_attention" && kind.text() != "sliding_attention" &&
        kind.text() != "chunked_attention" && kind.text() != "linear_attention") {
      problems.push_back(
          not_modelled(text.at("layer_types"), "a layer of kind " + in_quotes(kind.text())));
      return;
    }
  }
}

/// Fills in what the architecture implies. Throws InputError if it is unknown.
void add_implied_keys(Node& text) {
  const Node& type = config_value(text, {"model_type"});
  const auto* found = std::ranges::find(architectures, type.text(), &Architecture::model_type);
  if (found == architectures.end()) {
    std::string known;
    for (const Architecture& each : architectures) {
      known += fmt::format("{}{}", known.empty() ? "" : ", ", each.model_type);
    }
    throw InputError(
        (type.is_null() ? text : type).where(),
        type.is_null() ? "model_type is missing"
                       : "model_type " + in_quotes(type.text()) + " is an unknown architecture",
        "Known: " + known + ". For another model, write a shape file (docs/models.md).");
  }
  const Node implied = parse_document(fmt::format("{{{}}}", found->implied), "");
  for (Node value : implied.children()) {
    if (const std::string key = value.key(); config_value(text, {key}).is_null()) {
      text.set(key, value.locate(text.where()));
    }
  }
}

/// Reads sizes from a config, and reports faults under the config's own names.
class ConfigSizes {
 public:
  using Names = std::initializer_list<std::string_view>;

  ConfigSizes(const Node& config, Problems& problems) : config_(config), problems_(problems) {}

  const Node& value(Names names) const { return config_value(config_, names); }
  /// A size that must be there. It keeps its place in the file.
  Node size(Names names) const { return checked(names, 1, true); }
  /// Zero if it is left out.
  std::int64_t count(Names names) const { return number(checked(names, 0, false)); }
  bool flag(std::string_view name, bool otherwise) const {
    return as_boolean(checked({.name = name, .type = Key::Type::boolean}, value({name})))
        .value_or(otherwise);
  }
  /// A size that was worked out from others.
  Node derived(std::int64_t size) const { return Node(size).locate(config_.where()); }
  static std::int64_t number(const Node& size) { return as_integer(size).value_or(0); }

 private:
  Node checked(Names names, double min, bool required) const {
    const Node& given = value(names);
    const std::string_view name = given.is_null() ? *names.begin() : given.key();
    return checked({name,
                    Key::Type::integer,
                    "this architecture needs it",
                    min,
                    max_context_limit,
                    {},
                    required},
                   given);
  }
  Node checked(const Key& key, const Node& given) const {
    const Fields fields(Node::map().locate(config_.where()).set(key.name, given), {&key, 1}, "",
                        problems_);
    return fields.node(key.name) != nullptr ? given : Node();
  }

  const Node& config_;
  Problems& problems_;
};

std::int64_t size_in(const Node& shape, std::string_view key) {
  return ConfigSizes::number(shape.at(key));
}

Node basic_shape(const ConfigSizes& config) {
  Node shape = Node::map({{"schema_version", 1},
                          {"name", "model"},
                          {"model_type", config.value({"model_type"})},
                          {"layers", config.size({"num_hidden_layers"})},
                          {"hidden_size", config.size({"hidden_size"})},
                          {"attention_heads", config.size({"num_attention_heads"})}});
  const auto size_or = [&](std::string_view name, std::int64_t otherwise) {
    return config.value({name}).is_null() ? config.derived(otherwise) : config.size({name});
  };
  const std::int64_t heads = std::max<std::int64_t>(1, size_in(shape, "attention_heads"));
  const Node& dtype = config.value({"dtype", "torch_dtype"});
  return shape.set("kv_heads", size_or("num_key_value_heads", heads))
      .set("head_dim", size_or("head_dim", size_in(shape, "hidden_size") / heads))
      .set("gated_mlp", config.flag("gated_mlp", true))
      .set("vocab_size", config.size({"vocab_size"}))
      .set("tied_embeddings", config.flag("tie_word_embeddings", false))
      .set("max_context_tokens", config.size({"max_position_embeddings"}))
      .set("dtype", dtype.is_null() ? Node("float32") : dtype);
}

/// vLLM stretches the context by the RoPE factor, unless the stated length includes it.
void apply_rope_scaling(const ConfigSizes& config, Node& shape, Problems& problems) {
  const Node& rope = config.value({"rope_scaling", "rope_parameters"});
  for (const char* key : {"factor", "original_max_position_embeddings"}) {
    if (const Node& value = config_value(rope, {key});
        !value.is_null() && !(as_number(value) > 0.0)) {
      problems.push_back(
          {value.where(),
           fmt::format("{}.{} cannot be {}", rope.key(), key, in_quotes(value.text())),
           "Write a number above 0."});
    }
  }
  const std::string& type = config_value(rope, {"rope_type", "type"}).text();
  const auto factor = as_number(config_value(rope, {"factor"}));
  if (!factor || type == "llama3" || type == "longrope" || type == "su" ||
      config.value({"model_type"}).text() == "gemma3_text") {
    return;
  }
  const auto original = as_number(config_value(rope, {"original_max_position_embeddings"}));
  const double base = type == "yarn" && original
                          ? *original
                          : as_number(shape.at("max_context_tokens")).value_or(0);
  shape.set("max_context_tokens", Node(std::floor(base * *factor)).locate(rope.where()));
}

/// The numbers of the layers that pass a test, as a list.
template <class Test>
Node layers_where(const ConfigSizes& config, const Node& shape, const Test& passes) {
  Node list = Node::list().locate(shape.where());
  for (std::int64_t layer = 0; layer < std::min(size_in(shape, "layers"), max_layers); ++layer) {
    if (passes(layer)) {
      list.append(config.derived(layer));
    }
  }
  return list;
}

/// The layers of a kind: by `layer_types` if the config has them, or else by a rule.
template <class Rule>
Node layers_of_type(const ConfigSizes& config, const Node& shape, ConfigSizes::Names kinds,
                    const Rule& otherwise) {
  const std::vector<Node>& types = config.value({"layer_types"}).children();
  return layers_where(config, shape, [&](std::int64_t layer) {
    return types.empty()
               ? otherwise(layer)
               : layer < std::ssize(types) && std::ranges::count(kinds, types[layer].text()) > 0;
  });
}

void add_window_attention(const ConfigSizes& config, Node& shape) {
  const std::int64_t tokens = config.count({"attention_chunk_size", "sliding_window"});
  // The last layer of each period is full; in Qwen's models, the first `max_window_layers` are.
  const std::int64_t period = config.count({"sliding_window_pattern"});
  const std::int64_t first = period > 0 ? 0 : config.count({"max_window_layers"});
  const bool is_on = tokens > 0 && config.flag("use_sliding_window", true);
  const Node windowed = layers_of_type(
      config, shape, {"sliding_attention", "chunked_attention"}, [&](std::int64_t layer) {
        return is_on && layer >= first && (period == 0 || (layer + 1) % period != 0);
      });
  const bool has_own_heads = !config.value({"global_head_dim"}).is_null();
  if (windowed.children().empty() ||
      (tokens >= size_in(shape, "max_context_tokens") && !has_own_heads)) {
    return;
  }
  Node window = Node::map(
      {{"layers", windowed}, {"tokens", config.size({"sliding_window", "attention_chunk_size"})}});
  if (config.count({"attention_chunk_size"}) > 0) {
    window.set("chunked", true);
  }
  if (has_own_heads) {
    window.set("kv_heads", shape.at("kv_heads")).set("head_dim", shape.at("head_dim"));
    shape.set("head_dim", config.size({"global_head_dim"}));
    if (config.flag("attention_k_eq_v", false)) {
      shape.set("kv_heads", config.size({"num_global_key_value_heads", "num_key_value_heads"}));
    }
  }
  shape.set("window_attention", window.locate(shape.where()));
}

void add_linear_attention(const ConfigSizes& config, Node& shape) {
  const std::int64_t period = config.count({"full_attention_interval"});
  const Node linear = layers_of_type(config, shape, {"linear_attention"}, [&](std::int64_t layer) {
    return period > 0 && (layer + 1) % period != 0;
  });
  if (!linear.children().empty()) {
    shape.set("linear_attention",
              Node::map({{"layers", linear},
                         {"key_heads", config.size({"linear_num_key_heads"})},
                         {"value_heads", config.size({"linear_num_value_heads"})},
                         {"key_dim", config.size({"linear_key_head_dim"})},
                         {"value_dim", config.size({"linear_value_head_dim"})},
                         {"conv_kernel", config.size({"linear_conv_kernel_dim"})},
                         {"float32_state", config.value({"mamba_ssm_dtype"}).text() == "float32"}})
                  .locate(shape.where()));
  }
  if (config.flag("attn_output_gate", false)) {
    shape.set("gated_attention", true);
  }
}

void add_latent_attention(const ConfigSizes& config, Node& shape) {
  if (config.count({"kv_lora_rank"}) == 0) {
    return;
  }
  Node latent = Node::map({{"kv_rank", config.size({"kv_lora_rank"})},
                           {"rope_dim", config.size({"qk_rope_head_dim"})},
                           {"value_dim", config.size({"v_head_dim"})}});
  if (config.count({"q_lora_rank"}) > 0) {
    latent.set("query_rank", config.size({"q_lora_rank"}));
  }
  shape.set("kv_heads", 1)
      .set("head_dim", config.size({"qk_nope_head_dim"}))
      .set("latent_attention", latent.locate(shape.where()));
}

std::set<std::int64_t> layers_listed(const Node& list) {
  std::set<std::int64_t> layers;
  for (const Node& layer : list.children()) {
    layers.insert(ConfigSizes::number(layer));
  }
  return layers;
}

Node layers_with_experts(const ConfigSizes& config, const Node& shape) {
  if (const Node& listed = config.value({"moe_layers"}); listed.is_list()) {
    const std::set<std::int64_t> sparse = layers_listed(listed);
    return layers_where(config, shape, [&](std::int64_t layer) { return sparse.contains(layer); });
  }
  // DeepSeek counts its period from the first layer, and the others from the one before it.
  const std::int64_t from_first = std::max<std::int64_t>(1, config.count({"moe_layer_freq"}));
  const std::int64_t period =
      std::max<std::int64_t>(1, config.count({"decoder_sparse_step", "interleave_moe_layer_step"}));
  const std::set<std::int64_t> dense = layers_listed(config.value({"mlp_only_layers"}));
  const std::int64_t first = config.count({"first_k_dense_replace"});
  return layers_where(config, shape, [&](std::int64_t layer) {
    return layer >= first && layer % from_first == 0 && (layer + 1) % period == 0 &&
           !dense.contains(layer);
  });
}

void add_mlps(const ConfigSizes& config, Node& shape) {
  const std::int64_t count = config.count({"num_local_experts", "num_experts", "n_routed_experts"});
  const Node sparse = count > 0 && config.flag("enable_moe_block", true)
                          ? layers_with_experts(config, shape)
                          : Node::list();
  if (std::ssize(sparse.children()) < size_in(shape, "layers")) {
    shape.set("intermediate_size", config.value({"intermediate_size_mlp"}).is_null()
                                       ? config.size({"intermediate_size"})
                                       : config.size({"intermediate_size_mlp"}));
  }
  if (sparse.children().empty()) {
    return;
  }
  const Node width =
      config.size({"moe_intermediate_size", "expert_intermediate_size", "intermediate_size"});
  Node experts = Node::map({{"layers", sparse},
                            {"count", config.derived(count)},
                            {"active", config.size({"num_experts_per_tok", "top_k_experts"})},
                            {"intermediate_size", width}});
  // Gemma 4 keeps its dense MLP beside the experts, which makes it a shared one.
  const std::int64_t shared =
      config.flag("enable_moe_block", false)
          ? config.count({"intermediate_size"})
          : config.count({"shared_expert_intermediate_size", "shared_intermediate_size"}) +
                config.count({"n_shared_experts"}) * ConfigSizes::number(width);
  if (shared > 0) {
    experts.set("shared_intermediate_size", config.derived(shared));
  }
  shape.set("experts", experts.locate(shape.where()));
}

/// Counts the encoder's layers. Its patch embedding and projector, under a tenth, are left out.
void add_vision(const Node& vision, Node& shape, Problems& problems) {
  Problems found;
  const ConfigSizes config(vision, found);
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
  const auto ratio = as_number(config.value({"mlp_ratio"}));
  const ConfigSizes::Names mlp_names{"intermediate_size", "vt_intermediate_size", "ffn_hidden_size",
                                     "mlp_dim"};
  const double mlp = ratio && config.value(mlp_names).is_null() ? std::round(*ratio * hidden)
                                                                : size(mlp_names, 3072);
  const bool is_gated =
      type == "pixtral" || type == "gemma4_vision" || config.value({"hidden_act"}).text() == "silu";
  const double layers =
      size({"num_hidden_layers", "depth", "vt_num_hidden_layers", "num_layers", "layers"}, 12);
  shape.set("vision_parameters",
            Node(layers * hidden * (4 * hidden + (is_gated ? 3 : 2) * mlp)).locate(vision.where()));
  for (const Problem& problem : found) {
    problems.push_back({problem.where, "vision_config: " + problem.cause,
                        "Give the image encoder's size under that name, or remove vision_config to "
                        "leave its weights out."});
  }
}

bool holds_a_list(const Node& node) {
  return node.is_list() || std::ranges::any_of(node.children(), holds_a_list);
}

/// Writes each kind's layers as a count. That is all that a shape needs unless it singles layers
/// out, and stored results know their model by the digest of this shorter form.
void count_listed_layers(Node& shape) {
  const std::vector<Node> sections = shape.children();
  for (Node section : sections) {
    if (const Node layers = config_value(section, {"layers"}); layers.is_list()) {
      section.set("layers", Node(layers.children().size()).locate(layers.where()));
      shape.set(section.key(), section);
    }
  }
}

/// The shape, but for its name and quantization. Completes `text`. Throws InputError.
Node unquantized_shape(const Node& config, Node& text) {
  Problems problems;
  refuse_spoilt_keys(config, problems);
  refuse_features(config, text, problems);
  // A feature that was refused says more than the name of its architecture would.
  throw_if_any(problems);
  add_implied_keys(text);
  fold_per_layer_config(text);
  const ConfigSizes sizes(text, problems);
  Node shape = basic_shape(sizes).locate(text.where());
  apply_rope_scaling(sizes, shape, problems);
  add_mlps(sizes, shape);
  add_window_attention(sizes, shape);
  add_linear_attention(sizes, shape);
  add_latent_attention(sizes, shape);
  if (const Node& vision = config_value(config, {"vision_config"}); !vision.is_null()) {
    add_vision(vision, shape, problems);
  }
  // MiniMax-M2's num_mtp_modules is passed over: no engine drafts with them.
  shape.set("mtp_layers",
            sizes.derived(sizes.count({"num_nextn_predict_layers", "mtp_num_hidden_layers"})));
  if (!sizes.value({"auto_map"}).is_null()) {
    shape.set("remote_code", true);
  }
  problems.erase(std::unique(problems.begin(), problems.end()), problems.end());
  throw_if_any(problems);
  return shape;
}

}  // namespace

bool is_hugging_face_config(const Node& document) {
  return document.find("schema_version") == nullptr &&
         !config_value(document, {"model_type", "architectures", "num_hidden_layers"}).is_null();
}

Node shape_from_hugging_face(const Node& config, const Node& quant_config) {
  Node text = language_config(config);
  Node shape = unquantized_shape(config, text);
  const ModelShape model = read_model_shape(shape);
  Problems problems;
  const Node& stated = config_value(text, {"quantization_config", "compression_config"});
  const Node& beside = config_value(quant_config, {"quantization"});
  if (!stated.is_null() || !beside.is_null()) {
    add_quantization(beside.is_null() ? stated : beside, shape, problems);
  } else if (!quant_config.is_null()) {
    problems.push_back({quant_config.where(), "quantization is missing",
                        "Restore the checkpoint's own file, or remove this one."});
  }
  throw_if_any(problems);
  if (!holds_a_list(config_value(shape, {"unquantized"}))) {
    count_listed_layers(shape);
  }
  // The name comes from the content, so that a result never depends on where a file lies.
  return shape.set("name", fmt::format("{}-{:.1f}b", config_value(text, {"model_type"}).text(),
                                       static_cast<double>(parameter_count(model)) / 1e9));
}

}  // namespace orrery
