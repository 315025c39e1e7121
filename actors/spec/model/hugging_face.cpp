#include "spec/model/hugging_face.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "spec/model/gpu_shard.hpp"
#include "spec/model/hugging_face_config.hpp"

namespace orrery {
namespace {

/// The language model's keys. One that a nested config leaves out may stand in the outer one.
Node language_config(const Node& config) {
  const Node& nested = config_value(
      config, {"text_config", "llm_config", "language_config", "transformer_layer_config"});
  Node text = nested.is_map() ? nested : config;
  if (nested.key() == "transformer_layer_config") {
    text.set("num_hidden_layers", 1);
  }
  for (const char* key : {"tie_word_embeddings", "torch_dtype", "dtype", "quantization_config",
                          "compression_config", "auto_map", "model_type", "draft_vocab_size"}) {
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
      .set("max_context_tokens", config.size({"max_position_embeddings", "model_max_length"}))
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

bool holds_a_list(const Node& node) {
  return node.is_list() || std::ranges::any_of(node.children(), holds_a_list);
}

/// Writes a kind's layers as a count, which is all that a shape needs unless it singles layers out.
void count_listed_layers(Node& shape) {
  const std::vector<Node> sections = shape.children();
  const bool order_matters = std::ranges::any_of(sections, [](const Node& section) {
    return section.key() == "formats"
               ? std::ranges::any_of(section.children(), holds_a_list)
               : section.is_list() || section.key() == "dense_mlp" ||
                     (section.key() == "unquantized" && holds_a_list(section));
  });
  for (Node section : sections) {
    const Node layers = config_value(section, {"layers"});
    if (layers.is_list() &&
        (!order_matters || std::ssize(layers.children()) == size_in(shape, "layers"))) {
      section.set("layers", Node(layers.children().size()).locate(layers.where()));
      shape.set(section.key(), section);
    }
  }
}

/// MiniMax-M2's num_mtp_modules is passed over: no engine drafts with them.
void add_mtp_layers(const ConfigSizes& config, Node& shape) {
  const std::int64_t layers = config.count({"num_nextn_predict_layers", "mtp_num_hidden_layers"});
  shape.set("mtp_layers", config.derived(layers));
  if (layers == 0) {
    return;
  }
  if (shape.find("sparse_attention") != nullptr) {
    shape.set("mtp_attention", "sparse_attention");
  } else if (config.flag("mtp_has_window", false) && shape.find("window_attention") != nullptr) {
    shape.set("mtp_attention", "window_attention");
  }
  if (config.flag("mtp_dense", false) && shape.find("intermediate_size") != nullptr) {
    shape.set("mtp_dense", true);
  }
}

/// An EAGLE-3 head joins the states of several layers, and has a vocabulary of its own.
void add_eagle_head(const Node& config, const ConfigSizes& sizes, Node& shape) {
  std::string names = config_value(config, {"speculators_model_type"}).text();
  for (const Node& name : config_value(config, {"architectures"}).children()) {
    names += name.text();
  }
  const bool is_third = names.find("agle3") != std::string::npos ||
                        !config_value(config, {"draft_vocab_size"}).is_null();
  if (is_third || names.find("agle") != std::string::npos) {
    shape.set("target_states", is_third ? 3 : 2);
  }
  if (!sizes.value({"draft_vocab_size"}).is_null()) {
    shape.set("vocab_size", sizes.size({"draft_vocab_size"}));
  }
}

/// The shape, but for its name and quantization. Completes `text`. Throws InputError.
Node unquantized_shape(const Node& config, Node& text) {
  Problems problems;
  refuse_spoilt_keys(config, problems);
  throw_if_any(problems);
  restate_in_common_keys(config, text);
  fold_per_layer_config(text);
  const ConfigSizes sizes(text, problems);
  Node shape = basic_shape(sizes).locate(text.where());
  apply_rope_scaling(sizes, shape, problems);
  add_mlps(sizes, shape);
  add_attention(sizes, shape);
  add_encoders(config, shape, problems);
  add_mtp_layers(sizes, shape);
  add_eagle_head(config, sizes, shape);
  for (const auto& [key, own] :
       {std::pair("hc_mult", "residual_streams"),
        std::pair("hidden_size_per_layer_input", "layer_embedding_size")}) {
    if (sizes.count({key}) > 0) {
      shape.set(own, sizes.size({key}));
    }
  }
  if (!sizes.value({"auto_map"}).is_null()) {
    shape.set("remote_code", true);
  }
  // A fault in a size shows once for each layer that has it.
  Problems distinct;
  for (const Problem& problem : problems) {
    if (distinct.size() <= most_problems && std::ranges::count(distinct, problem) == 0) {
      distinct.push_back(problem);
    }
  }
  throw_if_any(distinct);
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
    add_quantization(beside.is_null() ? stated : beside, text, shape, problems);
  } else if (!quant_config.is_null()) {
    problems.push_back({quant_config.where(), "quantization is missing",
                        "Restore the checkpoint's own file, or remove this one."});
  }
  throw_if_any(problems);
  count_listed_layers(shape);
  // The name comes from the content, so that a result never depends on where a file lies.
  return shape.set("name", fmt::format("{}-{:.1f}b", config_value(text, {"model_type"}).text(),
                                       static_cast<double>(parameter_count(model)) / 1e9));
}

}  // namespace orrery
