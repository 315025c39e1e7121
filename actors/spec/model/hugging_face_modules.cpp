#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "spec/model/hugging_face_config.hpp"
#include "spec/model/module_list.hpp"

namespace orrery {
namespace {

using ModuleNames = std::vector<std::string>;

/// What an architecture calls the matrices of a layer. The defaults are Llama's and DeepSeek's.
struct LayerNames {
  std::string layers = "model.layers";
  ModuleNames attention{"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj",
                        "self_attn.o_proj"};
  ModuleNames linear{"linear_attn.in_proj_qkv", "linear_attn.in_proj_z", "linear_attn.out_proj"};
  ModuleNames matrices{"gate_proj", "up_proj", "down_proj"};
  std::string mlp = "mlp";
  std::string experts = "mlp.experts";
  std::string shared = "mlp.shared_experts";
};

LayerNames layer_names(const ModelShape& model) {
  const std::string& type = model.model_type;
  LayerNames names;
  if (model.latent_attention.kv_rank > 0) {
    names.attention = {"self_attn.kv_a_proj_with_mqa", "self_attn.kv_b_proj", "self_attn.o_proj"};
    for (const std::string& query : model.latent_attention.query_rank > 0
                                        ? ModuleNames{"q_a_proj", "q_b_proj"}
                                        : ModuleNames{"q_proj"}) {
      names.attention.push_back("self_attn." + query);
    }
  }
  if (type.starts_with("qwen")) {
    names.shared = "mlp.shared_expert";
  }
  if (type == "qwen3_next") {
    names.linear = {"linear_attn.in_proj_qkvz", "linear_attn.out_proj"};
  } else if (type == "mixtral" || type == "minimax_m2") {
    names.experts = "block_sparse_moe.experts";
    names.matrices = {"w1", "w3", "w2"};
  } else if (type == "llama4_text") {
    names.mlp = "feed_forward";
    names.experts = "feed_forward.experts";
    names.shared = "feed_forward.shared_expert";
  } else if (type == "gemma4_text") {
    // Its full layers may have no v_proj.
    std::erase(names.attention, "self_attn.v_proj");
    names.experts = "experts";
    names.shared = "mlp";
  } else if (type == "phi3") {
    names.attention = {"self_attn.qkv_proj", "self_attn.o_proj"};
    names.matrices = {"gate_up_proj", "down_proj"};
  } else if (type == "phi") {
    names.attention.back() = "self_attn.dense";
    names.matrices = {"fc1", "fc2"};
  } else if (type == "gpt_neox") {
    names.layers = "gpt_neox.layers";
    names.attention = {"attention.query_key_value", "attention.dense"};
    names.matrices = {"dense_h_to_4h", "dense_4h_to_h"};
  }
  return names;
}

/// Engines join some matrices, and a list may name the joint one.
constexpr auto joint_matrices = std::to_array<std::pair<std::string_view, std::string_view>>({
    {".q_proj", "qkv_proj"},
    {".k_proj", "qkv_proj"},
    {".v_proj", "qkv_proj"},
    {".gate_proj", "gate_up_proj"},
    {".up_proj", "gate_up_proj"},
    {".in_proj_qkv", "in_proj_qkvz"},
    {".in_proj_z", "in_proj_qkvz"},
    {".q_a_proj", "fused_qkv_a_proj"},
    {".kv_a_proj_with_mqa", "fused_qkv_a_proj"},
});

/// Finds a module in a list under any of its names.
class ModuleFinder {
 public:
  explicit ModuleFinder(ModuleList& list)
      : list_(list),
        is_wrapped_(list.mentions("language_model")),
        has_stacked_experts_(list.mentions("experts.down_proj") ||
                             list.mentions("experts\\.down_proj")) {
    std::ranges::copy_if(joint_matrices, std::back_inserter(joints_),
                         [&](const auto& joint) { return list.mentions(joint.second); });
  }

  bool finds(const std::string& module) {
    ModuleNames names{module};
    for (const auto& [part, joint] : joints_) {
      if (module.ends_with(part)) {
        names.push_back(module.substr(0, module.size() - part.size() + 1).append(joint));
      }
    }
    const std::size_t expert = module.find(".experts.");
    if (has_stacked_experts_ && expert != std::string::npos) {
      const std::string& last = names.back();
      names.push_back(last.substr(0, expert) + ".experts" + last.substr(last.rfind('.')));
    }
    return std::ranges::any_of(names, [&](const std::string& name) {
      // Beside an image encoder, the language model has one of two prefixes.
      return list_.contains(name) ||
             (is_wrapped_ &&
              (list_.contains("language_model." + name) ||
               list_.contains("model.language_model" + name.substr(name.find('.')))));
    });
  }

 private:
  ModuleList& list_;
  bool is_wrapped_;
  bool has_stacked_experts_;
  std::vector<std::pair<std::string_view, std::string_view>> joints_;
};

/// The full name of every matrix that may be quantised, by its key under `unquantized`.
std::map<std::string, ModuleNames> modules_by_part(const ModelShape& model,
                                                   const std::vector<LayerKind>& kinds) {
  const LayerNames names = layer_names(model);
  std::map<std::string, ModuleNames> parts;
  for (std::size_t layer = 0; layer < kinds.size(); ++layer) {
    const auto add = [&](const char* part, const std::string& parent, const ModuleNames& matrices) {
      for (const std::string& matrix : matrices) {
        parts[part].push_back(fmt::format("{}.{}.{}{}", names.layers, layer, parent, matrix));
      }
    };
    const bool is_linear = kinds[layer].is_linear;
    add(is_linear ? "linear_attention" : "attention", "",
        is_linear ? names.linear : names.attention);
    if (!kinds[layer].has_experts) {
      add("dense_mlp", names.mlp + ".", names.matrices);
      continue;
    }
    // An engine gives a layer's experts the format of the first. One layer in full shows a pattern
    // that tells them apart.
    const std::int64_t experts = parts.contains("experts") ? 1 : model.experts.count;
    for (std::int64_t expert = 0; expert < experts; ++expert) {
      add("experts", fmt::format("{}.{}.", names.experts, expert), names.matrices);
    }
    if (model.experts.shared_intermediate_size > 0) {
      add("shared_experts", names.shared + ".", names.matrices);
    }
  }
  return parts;
}

/// Adds a list's entries, also those of lists within it.
void add_modules(ModuleList& list, const Node& entries) {
  if (entries.is_scalar()) {
    list.add(entries.text(), entries.where());
  }
  for (const Node& entry : entries.children()) {
    add_modules(list, entry);
  }
}

/// The modules to which a format is confined. Empty if it is for all.
ModuleList targeted_modules(const Node& quantization) {
  ModuleList targets;
  add_modules(targets, config_value(quantization, {"modules_in_block_to_quantize"}));
  for (const Node& group : config_value(quantization, {"config_groups"}).children()) {
    const Node& listed = config_value(group, {"targets"});
    if (listed.is_null() || std::ranges::count(listed.children(), "Linear", &Node::text) > 0) {
      return ModuleList();
    }
    add_modules(targets, listed);
  }
  return targets;
}

}  // namespace

Node unquantized_parts(const Node& quantization, const ModelShape& model,
                       const std::vector<LayerKind>& kinds) {
  ModuleList ignored(model.quantization_method == "awq" || model.quantization_method == "modelopt");
  for (const char* key :
       {"ignore", "ignored_layers", "exclude", "exclude_modules", "modules_to_not_convert"}) {
    add_modules(ignored, config_value(quantization, {key}));
  }
  for (const Node& rule : config_value(quantization, {"dynamic"}).children()) {
    ignored.add("re:" + rule.key().substr(2), rule.where());
  }
  ModuleList targets = targeted_modules(quantization);
  Node kept = Node::map();
  if (ignored.empty() && targets.empty()) {
    return kept;
  }
  ModuleFinder in_ignored(ignored);
  ModuleFinder in_targets(targets);
  const auto is_kept = [&](const std::string& module) {
    return in_ignored.finds(module) || (!targets.empty() && !in_targets.finds(module));
  };
  const auto parts = modules_by_part(model, kinds);
  for (const auto& [part, modules] : parts) {
    const bool keeps_first = is_kept(modules.front());
    if (const auto other = std::ranges::find(modules, !keeps_first, is_kept);
        other != modules.end()) {
      Problem problem = not_modelled(quantization, "quantization of only some layers or matrices");
      problem.cause +=
          fmt::format(": {} is quantised, but {} is not", keeps_first ? *other : modules.front(),
                      keeps_first ? modules.front() : *other);
      throw InputError({problem});
    }
    if (keeps_first) {
      kept.set(part, true);
    }
  }
  if (!targets.empty() && kept.children().size() == parts.size()) {
    throw InputError({not_modelled(quantization, "quantization that targets no known module")});
  }
  return kept;
}

}  // namespace orrery
