// The keys of a config.json that say which MLP each layer has.

#include <algorithm>
#include <cmath>

#include "spec/model/hugging_face_config.hpp"

namespace orrery {
namespace {

constexpr std::string_view routed_count_key = "n_routed_experts";

bool lists_layer(const Node& list, std::int64_t layer) {
  return std::ranges::count(list.children(), layer, ConfigSizes::number) > 0;
}

std::int64_t expert_count(const ConfigSizes& config) {
  return config.count({"num_local_experts", "num_experts", routed_count_key, "moe_num_experts"});
}

bool layer_has_experts(const ConfigSizes& config, std::int64_t layer) {
  if (const Node& type = config.of_layer({"mlp_layer_types"}, layer); !type.is_null()) {
    return type.text() != "dense" && type.text() != "none";
  }
  if (expert_count(config) == 0 || !config.flag("enable_moe_block", true)) {
    return false;
  }
  if (const Node& listed = config.value({"moe_layers"}); listed.is_list()) {
    return lists_layer(listed, layer);
  }
  if (config.value({"moe_layer_freq"}).is_list()) {
    return as_integer(config.of_layer({"moe_layer_freq"}, layer)) == 1;
  }
  // DeepSeek counts its period from the first layer, and the others from the one before it.
  const std::int64_t from_first = std::max<std::int64_t>(1, config.count({"moe_layer_freq"}));
  const std::int64_t period =
      std::max<std::int64_t>(1, config.count({"decoder_sparse_step", "interleave_moe_layer_step"}));
  return layer >= config.count({"first_k_dense_replace"}) && layer % from_first == 0 &&
         (layer + 1) % period == 0 && !lists_layer(config.value({"mlp_only_layers"}), layer);
}

Node expert_sizes(const ConfigSizes& config, std::int64_t layer) {
  // A layer's own entry in `block_configs` comes before the model's sizes.
  const ConfigSizes block = config.within(config.of_layer({"block_configs"}, layer));
  const auto source = [&](ConfigSizes::Names names) -> const ConfigSizes& {
    return block.value(names).is_null() ? config : block;
  };
  const auto size = [&](ConfigSizes::Names names) { return source(names).size(names); };
  const auto count = [&](ConfigSizes::Names names) { return source(names).count(names); };
  const Node width =
      size({"moe_intermediate_size", "expert_intermediate_size", "intermediate_size"});
  Node experts = Node::map({{"count", config.derived(expert_count(source({routed_count_key})))},
                            {"active", size({"num_experts_per_tok", "top_k_experts",
                                             "num_experts_per_token", "moe_top_k"})},
                            {"intermediate_size", width}});
  // Gemma 4 keeps its dense MLP beside the experts, which makes it a shared one.
  std::int64_t shared = config.flag("enable_moe_block", false)
                            ? config.count({"intermediate_size"})
                            : count({"shared_expert_intermediate_size", "shared_intermediate_size",
                                     "share_expert_dim", "share_expert_dims"});
  if (shared == 0) {
    const std::int64_t each = count({"moe_shared_expert_intermediate_size"});
    shared = count({"n_shared_experts", "num_shared_experts"}) *
             (each > 0 ? each : ConfigSizes::number(width));
  }
  if (shared > 0) {
    experts.set("shared_intermediate_size", config.derived(shared));
  }
  if (const std::int64_t latent = count({"moe_latent_size", "routed_expert_hidden_size"});
      latent > 0) {
    experts.set("latent_size", config.derived(latent));
  }
  return experts;
}

/// The width of a layer that has its own entry in `block_configs`.
Node searched_width(const ConfigSizes& config, const Node& shape, const Node& block) {
  const ConfigSizes own = config.within(block);
  if (own.flag("replace_with_linear", false)) {
    config.refuse(block, "a searched layer with one matrix for its MLP");
  }
  if (own.flag("no_op", false)) {
    return 0;
  }
  const std::optional<double> factor = as_number(own.value({"ffn_mult"}));
  if (!factor) {
    return own.size({"intermediate_size"});
  }
  // Two thirds of the factor, in whole tiles of 256.
  const double width =
      std::floor(2 * *factor * static_cast<double>(size_in(shape, "hidden_size")) / 3);
  return Node(std::ceil(width / 256) * 256).locate(block.where());
}

/// `before` counts the earlier layers with a dense MLP.
Node dense_width(const ConfigSizes& config, const Node& shape, std::int64_t layer,
                 std::int64_t before) {
  if (const Node& block = config_value(config.of_layer({"block_configs"}, layer), {"ffn"});
      !block.is_null()) {
    return searched_width(config, shape, block);
  }
  if (const std::vector<Node>& widths = config.value({"intermediate_size"}).children();
      !widths.empty()) {
    return widths[std::min(before, std::ssize(widths) - 1)];
  }
  const ConfigSizes::Names own_names{"intermediate_size_mlp", "dense_intermediate_size"};
  Node width = config.value(own_names).is_null() ? config.size({"intermediate_size"})
                                                 : config.size(own_names);
  const bool is_doubled =
      config.flag("use_double_wide_mlp", false) &&
      layer >= size_in(shape, "layers") - config.count({"num_kv_shared_layers"});
  return is_doubled ? config.derived(2 * ConfigSizes::number(width)) : width;
}

}  // namespace

void add_mlps(const ConfigSizes& config, Node& shape) {
  // The first dense layer stands for the model, and others may differ from it.
  std::int64_t dense_layers = 0;
  set_layer_sections(shape, "dense_mlp", [&](std::int64_t layer) {
    if (layer_has_experts(config, layer)) {
      return Node();
    }
    const Node width = config.of_layer({"mlp_layer_types"}, layer).text() == "none"
                           ? Node(0)
                           : dense_width(config, shape, layer, dense_layers++);
    if (as_integer(width) != 0 && shape.find("intermediate_size") == nullptr) {
      shape.set("intermediate_size", width);
    }
    return width.text() == config_value(shape, {"intermediate_size"}).text()
               ? Node()
               : Node::map({{"intermediate_size", width}});
  });
  set_layer_sections(shape, "experts", [&](std::int64_t layer) {
    return layer_has_experts(config, layer) ? expert_sizes(config, layer) : Node();
  });
}

}  // namespace orrery
