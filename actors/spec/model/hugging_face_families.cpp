// The architectures that are known, and how each one's config.json differs from the others'.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "base/document.hpp"
#include "spec/model/hugging_face_config.hpp"

namespace orrery {
namespace {

/// A list with what `convert` makes of each item, at the place of the first list.
template <class Convert>
Node converted_list(const Node& items, const Convert& convert) {
  Node list = Node::list().locate(items.where());
  for (const Node& item : items.children()) {
    list.append(Node(convert(item)).locate(item.where()));
  }
  return list;
}

/// Gives `key` the value of the first of `others`, if it has none.
void adopt(Node& text, std::string_view key, const Node& map,
           std::initializer_list<std::string_view> others) {
  if (const Node value = config_value(map, others);
      config_value(text, {key}).is_null() && !value.is_null()) {
    text.set(key, value);
  }
}

void restate_deepseek_v4(Node& text) {
  const Node rates = config_value(text, {"compress_rates"});
  const auto ratio_of = [&](const Node& type) {
    const Node& stated = config_value(rates, {type.text()});
    return !stated.is_null()                               ? stated
           : type.text() == "compressed_sparse_attention"  ? Node(4)
           : type.text() == "heavily_compressed_attention" ? Node(128)
           : type.text() == "sliding_attention"            ? Node(0)
                                                           : type;
  };
  if (const Node types = config_value(text, {"layer_types"}); types.is_list()) {
    text.set("compress_ratios", converted_list(types, ratio_of)).erase("layer_types");
  }
}

void restate_kimi_linear(Node& text) {
  // Its lists count layers from one.
  const std::vector<Node> linear =
      config_value(config_value(text, {"linear_attn_config"}), {"kda_layers"}).children();
  Node types = Node::list();
  const std::int64_t layers = ConfigSizes::number(config_value(text, {"num_hidden_layers"}));
  for (std::int64_t layer = 1; layer <= std::min(layers, max_layers); ++layer) {
    types.append(std::ranges::count(linear, layer, ConfigSizes::number) > 0 ? "linear_attention"
                                                                            : "full_attention");
  }
  text.set("layer_types", types);
  adopt(text, "attn_output_gate", text, {"mla_use_output_gate"});
}

void restate_mimo(Node& text) {
  if (const Node pattern = config_value(text, {"hybrid_layer_pattern"}); pattern.is_list()) {
    text.set("layer_types", converted_list(pattern, [](const Node& has_window) {
               return as_integer(has_window) == 1 ? "sliding_attention" : "full_attention";
             }));
  }
  adopt(text, "sliding_window", text, {"sliding_window_size"});
  // The window slides, although its length stands under this name too.
  text.erase("attention_chunk_size");
}

void restate_minimax_m3(Node& text) {
  const Node sparse = config_value(text, {"sparse_attention_config"});
  adopt(text, "num_nextn_predict_layers", text, {"num_mtp_modules"});
  adopt(text, "attn_output_gate", text, {"attention_output_gate"});
  adopt(text, "index_topk_blocks", sparse, {"sparse_topk_blocks"});
  adopt(text, "index_block_size", sparse, {"sparse_block_size"});
  adopt(text, "index_n_heads", sparse, {"sparse_num_index_heads"});
  adopt(text, "index_head_dim", sparse, {"sparse_index_dim"});
  if (as_boolean(config_value(sparse, {"use_sparse_attention"})) != false) {
    adopt(text, "sparse_layers", sparse, {"sparse_attention_freq"});
  }
  if (const Node types = config_value(text, {"layer_types"}); types.is_list()) {
    text.set("sparse_layers", converted_list(types, [](const Node& type) {
               return type.text().find("sparse") != std::string::npos ? 1 : 0;
             }));
    text.erase("layer_types");
  }
}

/// Each of its layers is a mixer or an MLP, never both.
void restate_nemotron_h(Node& text) {
  Node blocks = config_value(text, {"layers_block_type", "layer_types"});
  if (const Node pattern = config_value(text, {"hybrid_override_pattern"}); blocks.is_null()) {
    blocks = Node::list().locate(pattern.where());
    for (const char letter : pattern.text().substr(0, max_layers + 1)) {
      blocks.append(Node(std::string(1, letter)).locate(pattern.where()));
    }
  }
  if (blocks.children().empty()) {
    throw InputError(text.where(), "hybrid_override_pattern is missing",
                     "Add it, or layers_block_type: the kind of each layer.");
  }
  const auto is = [](const Node& block, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, block.text()) > 0;
  };
  text.set("num_hidden_layers", Node(blocks.children().size()).locate(blocks.where()));
  text.set("layer_types", converted_list(blocks, [&](const Node& block) {
             return is(block, {"M", "mamba", "linear_attention"}) ? "mamba"
                    : is(block, {"*", "attention"})               ? "full_attention"
                    : is(block, {"-", "mlp", "E", "moe"})         ? "no_attention"
                                                                  : block.text();
           }));
  text.set("mlp_layer_types", converted_list(blocks, [&](const Node& block) {
             return is(block, {"-", "mlp"}) ? "dense" : is(block, {"E", "moe"}) ? "sparse" : "none";
           }));
  adopt(text, "head_dim", text, {"attention_head_dim"});
}

void restate_step(Node& text) {
  const Node window = config_value(text, {"attention_other_setting"});
  adopt(text, "num_key_value_heads", text, {"num_attention_groups"});
  adopt(text, "swa_num_attention_heads", text, {"num_sliding_attention_heads"});
  adopt(text, "swa_num_attention_heads", window, {"num_attention_heads"});
  if (const Node listed = config_value(text, {"moe_layers_enum"}); listed.is_scalar()) {
    Node layers = Node::list();
    std::istringstream numbers(listed.text());
    for (std::string number; std::getline(numbers, number, ',');) {
      std::erase(number, ' ');
      layers.append(Node::plain(number));
    }
    text.set("moe_layers", layers);
  }
  adopt(text, "moe_layers", text, {"moe_layers_enum"});
}

struct Architecture {
  /// The values of `model_type`, with a space between two.
  std::string_view model_types;
  /// What it means that a config leaves a key out.
  std::string_view implied;
  void (*restate)(Node& text) = nullptr;
};

constexpr auto architectures = std::to_array<Architecture>({
    {"deepseek_v2 deepseek_v3 deepseek_v32 glm4_moe_lite glm_moe_dsa mistral4"},
    {"deepseek_v4", "expert_dtype: fp4, shares_kv: true", restate_deepseek_v4},
    {"deepseek_ref", "shares_kv: true", restate_deepseek_v4},
    {"gemma", "tie_word_embeddings: true, num_key_value_heads: 16, head_dim: 256"},
    {"gemma2",
     "tie_word_embeddings: true, num_key_value_heads: 4, head_dim: 256, sliding_window: 4096, "
     "sliding_window_pattern: 2"},
    {"gemma3_text",
     "tie_word_embeddings: true, num_attention_heads: 8, num_key_value_heads: 4, head_dim: 256, "
     "vocab_size: 262208, max_position_embeddings: 131072, sliding_window: 4096, "
     "sliding_window_pattern: 6"},
    {"gemma4_text", "tie_word_embeddings: true, sliding_window_pattern: 6"},
    {"glm4 glm4_moe glm4v_text glm4v_moe_text granite llama ministral3 olmo2 olmoe phi3"},
    {"gpt_neox phi", "gated_mlp: false"},
    {"gpt_oss", "head_dim: 64, sliding_window_pattern: 2"},
    {"kimi_k2 minimax_m2", "auto_map: true"},
    {"kimi_linear", "auto_map: true", restate_kimi_linear},
    {"llama4_text",
     "head_dim: 128, attention_chunk_size: 8192, sliding_window_pattern: 4, n_shared_experts: 1"},
    {"mimo", "use_sliding_window: false, auto_map: true"},
    {"mimo_v2 mimo_v2_flash",
     "num_nextn_predict_layers: 1, mtp_has_window: true, mtp_dense: true, auto_map: true",
     restate_mimo},
    {"minimax_m3 minimax_m3_text minimax_m3_vl minimax_m3_vl_text", "", restate_minimax_m3},
    {"ministral mistral mixtral", "num_key_value_heads: 8"},
    {"nemotron-nas nemotron_nas"},
    {"nemotron_h nemotron_h_puzzle", "gated_mlp: false, mamba_ssm_cache_dtype: float32",
     restate_nemotron_h},
    {"qwen2 qwen2_vl qwen2_vl_text qwen2_5_vl qwen2_5_vl_text",
     "num_key_value_heads: 32, use_sliding_window: false"},
    {"qwen2_moe", "num_key_value_heads: 16, use_sliding_window: false"},
    {"qwen3 qwen3_vl_text", "num_key_value_heads: 32, head_dim: 128, use_sliding_window: false"},
    {"qwen3_5_moe_text qwen3_5_text", "attn_output_gate: true, full_attention_interval: 4"},
    {"qwen3_moe qwen3_vl_moe_text", "num_key_value_heads: 4, use_sliding_window: false"},
    {"qwen3_next", "attn_output_gate: true, full_attention_interval: 4, mtp_num_hidden_layers: 1"},
    {"step3p5 step3p7 step3p7_text",
     "first_k_dense_replace: 1, mtp_has_window: true, mtp_dense: true", restate_step},
});

/// Throws InputError if it is unknown.
const Architecture& architecture_of(const Node& text) {
  const Node& type = config_value(text, {"model_type"});
  std::string known;
  for (const Architecture& each : architectures) {
    std::istringstream names{std::string(each.model_types)};
    for (std::string name; names >> name;) {
      if (name == type.text()) {
        return each;
      }
      known += (known.empty() ? "" : ", ") + name;
    }
  }
  throw InputError((type.is_null() ? text : type).where(),
                   type.is_null()
                       ? "model_type is missing"
                       : "model_type " + in_quotes(type.text()) + " is an unknown architecture",
                   "Known: " + known + ". For another model, write a shape file (docs/models.md).");
}

/// Some families have members with parts that the others lack.
void refuse_features(const Node& config, const Node& text) {
  Problems problems;
  const auto refuse = [&](const Node& map, std::initializer_list<std::string_view> keys,
                          const char* feature) {
    if (const Node& value = config_value(map, keys); !value.is_null() && as_number(value) != 0.0) {
      problems.push_back(not_modelled(value, feature));
    }
  };
  refuse(text, {"dsa_config"}, "an indexer beside linear attention");
  if (!text.at("model_type").text().starts_with("nemotron_h")) {
    refuse(text, {"hybrid_override_pattern", "layers_block_type", "mamba_d_state"},
           "a hybrid with Mamba layers in this family");
  }
  refuse(text, {"cross_attention_layers"}, "cross-attention");
  refuse(config, {"dflash_config", "dspark_config"}, "a drafter that proposes a block at once");
  constexpr std::array kinds{"full_attention",           "sliding_attention", "chunked_attention",
                             "linear_attention",         "no_attention",      "mamba",
                             "deepseek_sparse_attention"};
  for (const Node& kind : config_value(text, {"layer_types"}).children()) {
    if (std::ranges::count(kinds, kind.text()) == 0) {
      problems.push_back(
          not_modelled(text.at("layer_types"), "a layer of kind " + in_quotes(kind.text())));
      break;
    }
  }
  throw_if_any(problems);
}

}  // namespace

void restate_in_common_keys(const Node& config, Node& text) {
  const Architecture& architecture = architecture_of(text);
  if (architecture.restate != nullptr) {
    architecture.restate(text);
  }
  const Node implied = parse_document(fmt::format("{{{}}}", architecture.implied), "");
  for (Node value : implied.children()) {
    if (const std::string key = value.key(); config_value(text, {key}).is_null()) {
      text.set(key, value.locate(text.where()));
    }
  }
  refuse_features(config, text);
}

}  // namespace orrery
