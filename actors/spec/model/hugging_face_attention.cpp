// The keys of a config.json that say which mixer each layer has.

#include <algorithm>
#include <utility>

#include "spec/model/hugging_face_config.hpp"

namespace orrery {
namespace {

/// By `layer_types` if the config has them, or else by a rule.
bool is_of_type(const ConfigSizes& config, std::int64_t layer, ConfigSizes::Names kinds,
                bool otherwise) {
  return config.value({"layer_types"}).children().empty()
             ? otherwise
             : std::ranges::count(kinds, config.of_layer({"layer_types"}, layer).text()) > 0;
}

/// Gemma 4's last layers read the cache of earlier ones.
bool reuses_kv(const ConfigSizes& config, const Node& shape, std::int64_t layer) {
  return layer >= size_in(shape, "layers") - config.count({"num_kv_shared_layers"});
}

/// Gives a section a size if the config states one, and it is not the model's.
void set_own_size(Node& section, std::string_view key, const ConfigSizes& config,
                  std::string_view name, const Node& common) {
  if (!config.value({name}).is_null() && config.value({name}).text() != common.text()) {
    section.set(key, config.size({name}));
  }
}

Node window_sizes(const ConfigSizes& config, const Node& shape) {
  Node window = Node::map({{"tokens", config.size({"sliding_window", "attention_chunk_size"})}});
  if (config.count({"attention_chunk_size"}) > 0) {
    window.set("chunked", true);
  }
  if (!config.value({"global_head_dim"}).is_null()) {
    window.set("kv_heads", shape.at("kv_heads")).set("head_dim", shape.at("head_dim"));
  }
  set_own_size(window, "attention_heads", config, "swa_num_attention_heads",
               shape.at("attention_heads"));
  set_own_size(window, "kv_heads", config, "swa_num_key_value_heads", shape.at("kv_heads"));
  set_own_size(window, "head_dim", config, "swa_head_dim", shape.at("head_dim"));
  set_own_size(
      window, "value_dim", config, "swa_v_head_dim",
      config_value(window.find("head_dim") != nullptr ? window : shape, {"value_dim", "head_dim"}));
  return window;
}

/// The attention of a layer that has its own entry in `block_configs`, as after a search for
/// cheaper layers. Null unless its sizes are its own.
Node searched_attention(const ConfigSizes& config, const Node& shape, std::int64_t layer) {
  const Node& block = config_value(config.of_layer({"block_configs"}, layer), {"attention"});
  const ConfigSizes own = config.within(block);
  if (block.is_null() || own.flag("no_op", false)) {
    return {};
  }
  if (own.flag("replace_with_linear", false) || own.count({"window_length"}) > 0) {
    config.refuse(block, "a searched layer with a window, or one matrix for its attention");
    return {};
  }
  const std::int64_t group = ConfigSizes::number(own.size({"n_heads_in_group"}));
  return Node::map({{"kv_heads", config.derived(size_in(shape, "attention_heads") /
                                                std::max<std::int64_t>(1, group))}});
}

void add_grouped_query_attention(const ConfigSizes& config, Node& shape) {
  set_own_size(shape, "value_dim", config, "v_head_dim", shape.at("head_dim"));
  const std::int64_t tokens = config.count({"attention_chunk_size", "sliding_window"});
  // The last layer of each period is full; in Qwen's models, the first `max_window_layers` are.
  const std::int64_t period = config.count({"sliding_window_pattern"});
  const std::int64_t first = period > 0 ? 0 : config.count({"max_window_layers"});
  const bool is_on = tokens > 0 && config.flag("use_sliding_window", true);
  const bool has_own_heads = !config.value({"global_head_dim"}).is_null();
  const auto has_window = [&](std::int64_t layer) {
    return (tokens < size_in(shape, "max_context_tokens") || has_own_heads) &&
           is_of_type(config, layer, {"sliding_attention", "chunked_attention"},
                      is_on && layer >= first && (period == 0 || (layer + 1) % period != 0));
  };
  set_layer_sections(shape, "window_attention", [&](std::int64_t layer) {
    Node window = has_window(layer) ? window_sizes(config, shape) : Node();
    return window.is_map() && reuses_kv(config, shape, layer) ? window.set("reuses_kv", true)
                                                              : window;
  });
  if (has_own_heads && shape.find("window_attention") != nullptr) {
    shape.set("head_dim", config.size({"global_head_dim"}));
    if (config.flag("attention_k_eq_v", false)) {
      shape.set("kv_heads", config.size({"num_global_key_value_heads", "num_key_value_heads"}));
    }
  }
  // The first searched layer with attention stands for the model, and others may differ from it.
  bool is_first = true;
  set_layer_sections(shape, "full_attention", [&](std::int64_t layer) {
    const Node own = searched_attention(config, shape, layer);
    if (own.is_map() && std::exchange(is_first, false)) {
      shape.set("kv_heads", own.at("kv_heads"));
    }
    return own.is_map() && size_in(own, "kv_heads") != size_in(shape, "kv_heads") ? own
           : !has_window(layer) && reuses_kv(config, shape, layer)
               ? Node::map({{"reuses_kv", true}})
               : Node();
  });
}

Node linear_sizes(const ConfigSizes& config) {
  const Node& kimi = config.value({"linear_attn_config"});
  if (kimi.is_null()) {
    return Node::map({{"key_heads", config.size({"linear_num_key_heads"})},
                      {"value_heads", config.size({"linear_num_value_heads"})},
                      {"key_dim", config.size({"linear_key_head_dim"})},
                      {"value_dim", config.size({"linear_value_head_dim"})},
                      {"conv_kernel", config.size({"linear_conv_kernel_dim"})},
                      {"float32_state", config.value({"mamba_ssm_dtype"}).text() == "float32"}});
  }
  const ConfigSizes own = config.within(kimi);
  const Node heads = own.size({"num_heads"});
  const Node width = own.size({"head_dim"});
  Node sizes = Node::map({{"key_heads", heads},
                          {"value_heads", heads},
                          {"key_dim", width},
                          {"value_dim", width},
                          {"conv_kernel", own.size({"short_conv_kernel_size"})},
                          {"float32_state", true},
                          {"decay_rank", width}});
  return own.flag("use_full_rank_gate", false) ? sizes : sizes.set("gate_rank", width);
}

void add_layers_without_a_cache(const ConfigSizes& config, Node& shape) {
  const std::int64_t period = config.count({"full_attention_interval"});
  set_layer_sections(shape, "linear_attention", [&](std::int64_t layer) {
    return is_of_type(config, layer, {"linear_attention"}, period > 0 && (layer + 1) % period != 0)
               ? linear_sizes(config)
               : Node();
  });
  set_layer_sections(shape, "mamba", [&](std::int64_t layer) {
    return !is_of_type(config, layer, {"mamba"}, false)
               ? Node()
               : Node::map({{"heads", config.size({"mamba_num_heads"})},
                            {"head_dim", config.size({"mamba_head_dim"})},
                            {"groups", config.size({"n_groups", "mamba_n_groups"})},
                            {"state_size", config.size({"ssm_state_size"})},
                            {"conv_kernel", config.size({"conv_kernel", "mamba_d_conv"})},
                            {"float32_state",
                             config.value({"mamba_ssm_cache_dtype"}).text() == "float32"}});
  });
  set_layer_sections(shape, "no_attention", [&](std::int64_t layer) {
    const Node& block = config_value(config.of_layer({"block_configs"}, layer), {"attention"});
    return is_of_type(config, layer, {"no_attention"}, config.within(block).flag("no_op", false))
               ? Node::map()
               : Node();
  });
}

void add_latent_attention(const ConfigSizes& config, Node& shape) {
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

Node with_indexer(Node sizes, const ConfigSizes& config) {
  return sizes.set("index_heads", config.size({"index_n_heads"}))
      .set("index_dim", config.size({"index_head_dim"}));
}

/// Whether a layer attends to the tokens that an earlier layer's indexer chose.
bool shares_indexer(const ConfigSizes& config, std::int64_t layer) {
  if (const Node& type = config.of_layer({"indexer_types"}, layer); !type.is_null()) {
    return type.text() == "shared";
  }
  if (const Node& pattern = config.value({"index_topk_pattern"}); !pattern.is_null()) {
    return pattern.is_list() ? config.of_layer({"index_topk_pattern"}, layer).text() == "S"
                             : layer < std::ssize(pattern.text()) && pattern.text()[layer] == 'S';
  }
  const std::int64_t offset = config.value({"index_skip_topk_offset"}).is_null()
                                  ? 2
                                  : config.count({"index_skip_topk_offset"});
  const std::int64_t period = std::max<std::int64_t>(1, config.count({"index_topk_freq"}));
  return std::max<std::int64_t>(0, layer - offset + 1) % period != 0;
}

void add_sparse_attention(const ConfigSizes& config, Node& shape) {
  set_layer_sections(shape, "sparse_attention", [&](std::int64_t layer) {
    if (as_integer(config.of_layer({"sparse_layers"}, layer)) == 1) {
      const Node block = config.size({"index_block_size"});
      const std::int64_t blocks = ConfigSizes::number(config.size({"index_topk_blocks"}));
      return with_indexer(
          Node::map({{"tokens", config.derived(blocks * ConfigSizes::number(block))},
                     {"block_tokens", block}}),
          config);
    }
    if (config.count({"index_topk"}) == 0) {
      return Node();
    }
    const Node sizes = Node::map({{"tokens", config.size({"index_topk"})}});
    return shares_indexer(config, layer) ? sizes : with_indexer(sizes, config);
  });
}

/// DeepSeek-V4. Its layers with a ratio of 4 are those with an indexer, and their entries overlap.
void add_compressed_attention(const ConfigSizes& config, Node& shape) {
  shape.set("shared_kv_attention", Node::map({{"query_rank", config.size({"q_lora_rank"})},
                                              {"rope_dim", config.size({"qk_rope_head_dim"})},
                                              {"output_groups", config.size({"o_groups"})},
                                              {"output_rank", config.size({"o_lora_rank"})},
                                              {"local_tokens", config.size({"sliding_window"})}})
                                       .locate(shape.where()));
  // The model was trained with this cache, and engines use it unless they are told otherwise.
  shape.set("kv_cache_quantization", "fp8");
  set_layer_sections(shape, "compressed_attention", [&](std::int64_t layer) {
    const Node& ratio = config.of_layer({"compress_ratios"}, layer);
    if (ratio.is_null()) {
      throw InputError(shape.where(), "compress_ratios is missing, or shorter than the layers",
                       "Give it a number for each layer, as the checkpoint's own file does.");
    }
    if (as_integer(ratio) == 4) {
      return with_indexer(
          Node::map(
              {{"ratio", ratio}, {"overlaps", true}, {"entries", config.size({"index_topk"})}}),
          config);
    }
    return as_integer(ratio) == 0 || as_integer(ratio) == 1 ? Node()
                                                            : Node::map({{"ratio", ratio}});
  });
}

}  // namespace

void add_attention(const ConfigSizes& config, Node& shape) {
  if (config.flag("shares_kv", false)) {
    add_compressed_attention(config, shape);
    return;
  }
  const bool is_latent = config.count({"kv_lora_rank"}) > 0;
  if (!is_latent) {
    add_grouped_query_attention(config, shape);
  }
  add_layers_without_a_cache(config, shape);
  if (config.flag("attn_output_gate", false)) {
    shape.set("gated_attention", true);
  }
  if (is_latent) {
    add_latent_attention(config, shape);
    if (const std::int64_t window = config.count({"sliding_window"});
        window > 0 && window < size_in(shape, "max_context_tokens")) {
      config.refuse(config.value({"sliding_window"}), "latent attention with a sliding window");
    }
  } else if (config.count({"index_topk"}) > 0) {
    config.refuse(config.value({"index_topk"}), "an indexer of this kind without latent attention");
    return;
  }
  add_sparse_attention(config, shape);
}

}  // namespace orrery
