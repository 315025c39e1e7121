#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/json.hpp"
#include "spec/model/hugging_face_config.hpp"
#include "spec/model/module_list.hpp"

namespace orrery {
namespace {

using ModuleNames = std::vector<std::string>;

/// What an architecture calls the modules of a layer. The defaults are Llama's and DeepSeek's.
struct LayerNames {
  std::string layers = "model.layers";
  /// What comes before the names of an MLP's modules, by part.
  std::map<std::string, std::string> parents{{"dense_mlp", "mlp."},
                                             {"experts", "mlp.experts."},
                                             {"shared_experts", "mlp.shared_experts."}};
  /// The modules of a matrix, where they are not the usual ones of its `MatrixName`.
  std::map<std::string, ModuleNames> renamed;

  /// Adds the full names of the matrix's modules under `parent`.
  void add_modules_of(const MatrixName& matrix, const std::string& parent, ModuleNames& to) const {
    const auto own = renamed.find(matrix.name);
    for (const std::string& module : own != renamed.end() ? own->second : matrix.modules) {
      to.push_back(parent + module);
    }
  }
};

LayerNames layer_names(const std::string& type) {
  LayerNames names;
  if (type.starts_with("qwen")) {
    names.parents["shared_experts"] = "mlp.shared_expert.";
  }
  if (type == "qwen3_next") {
    names.renamed["in_proj_qkvz"] = {"linear_attn.in_proj_qkvz"};
  } else if (type == "mixtral" || type == "minimax_m2") {
    names.parents["experts"] = "block_sparse_moe.experts.";
    names.renamed = {{"gate_up_proj", {"w1", "w3"}}, {"down_proj", {"w2"}}};
  } else if (type == "llama4_text") {
    names.parents = {{"dense_mlp", "feed_forward."},
                     {"experts", "feed_forward.experts."},
                     {"shared_experts", "feed_forward.shared_expert."}};
  } else if (type == "gemma4_text") {
    // Its full layers may have no v_proj.
    names.renamed["qkv_proj"] = {"self_attn.q_proj", "self_attn.k_proj"};
    names.parents["experts"] = "experts.";
    names.parents["shared_experts"] = "mlp.";
  } else if (type == "phi3") {
    names.renamed = {{"qkv_proj", {"self_attn.qkv_proj"}}, {"gate_up_proj", {"gate_up_proj"}}};
  } else if (type == "phi") {
    names.renamed = {
        {"o_proj", {"self_attn.dense"}}, {"gate_up_proj", {"fc1"}}, {"down_proj", {"fc2"}}};
  } else if (type == "gpt_neox") {
    names.layers = "gpt_neox.layers";
    names.renamed = {{"qkv_proj", {"attention.query_key_value"}},
                     {"o_proj", {"attention.dense"}},
                     {"gate_up_proj", {"dense_h_to_4h"}},
                     {"down_proj", {"dense_4h_to_h"}}};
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

/// The full names of the modules in one matrix, by layer.
using ModulesByLayer = std::map<std::int64_t, ModuleNames>;

/// Every matrix that may be quantised, by its part and its name under `unquantized`.
std::map<std::string, std::map<std::string, ModulesByLayer>> modules_by_part(
    const ModelShape& model) {
  LayerNames names = layer_names(model.model_type);
  std::map<std::string, std::map<std::string, ModulesByLayer>> parts;
  for (const LayerGroup& group : model.groups) {
    for (const auto& [part, matrices] : group.matrices_by_part()) {
      for (const std::int64_t layer : group.layers) {
        const std::string parent =
            fmt::format("{}.{}.{}", names.layers, layer, names.parents[part]);
        for (const MatrixName& matrix : matrices) {
          names.add_modules_of(matrix, parent, parts[part][matrix.name][layer]);
        }
        if (part != "experts") {
          continue;
        }
        // An engine gives a layer's experts the format of the first. One layer in full shows a
        // pattern that tells them apart.
        const std::int64_t experts = parts.contains(part) ? 1 : group.mlp.experts.count;
        for (std::int64_t expert = 0; expert < experts; ++expert) {
          for (const MatrixName& matrix : Mlp::matrices()) {
            names.add_modules_of(matrix, fmt::format("{}{}.", parent, expert),
                                 parts[part][""][layer]);
          }
        }
      }
    }
  }
  return parts;
}

/// The layers in which a matrix stays unquantised: true for all, false for none, or a list.
template <class Test>
Node layers_that_keep(const ModulesByLayer& matrix, const Test& is_kept, const Node& quantization) {
  Node kept = Node::list();
  for (const auto& [layer, modules] : matrix) {
    const bool keeps_first = is_kept(modules.front());
    if (const auto other =
            std::ranges::find(modules.begin() + 1, modules.end(), !keeps_first, is_kept);
        other != modules.end()) {
      Problem problem =
          not_modelled(quantization, "quantization of only some modules that an engine joins");
      problem.cause +=
          fmt::format(": {} is quantised, but {} is not", keeps_first ? *other : modules.front(),
                      keeps_first ? modules.front() : *other);
      throw InputError({problem});
    }
    if (keeps_first) {
      kept.append(layer);
    }
  }
  const std::size_t count = kept.children().size();
  return count == 0 || count == matrix.size() ? Node(count > 0) : kept;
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

Node unquantized_parts(const Node& quantization, const ModelShape& model) {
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
  bool quantizes_any = false;
  for (const auto& [part, matrices] : modules_by_part(model)) {
    Node by_matrix = Node::map();
    for (const auto& [name, modules] : matrices) {
      const Node layers = layers_that_keep(modules, is_kept, quantization);
      quantizes_any = quantizes_any || as_boolean(layers) != true;
      if (as_boolean(layers) != false) {
        by_matrix.set(name, layers);
      }
    }
    if (const std::vector<Node>& values = by_matrix.children(); !values.empty()) {
      const auto is_like_first = [&](const Node& value) {
        return to_json(value) == to_json(values.front());
      };
      const bool is_whole_part =
          values.size() == matrices.size() && std::ranges::all_of(values, is_like_first);
      kept.set(part, is_whole_part ? values.front() : by_matrix);
    }
  }
  if (!targets.empty() && !quantizes_any) {
    throw InputError({not_modelled(quantization, "quantization that targets no known module")});
  }
  return kept;
}

}  // namespace orrery
