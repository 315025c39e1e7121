#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "base/json.hpp"
#include "spec/model/hugging_face_config.hpp"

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
  /// The modules of a matrix, where they are not the usual ones of its `MatrixName`. A key may
  /// start with a part, as in `experts.down_proj`.
  std::map<std::string, ModuleNames> renamed;
  /// The MTP layer that has an MLP. Empty if it is numbered after the model's own layers.
  std::string mtp_layer;

  /// Adds the full names of the matrix's modules under `parent`.
  void add_modules_of(const std::string& part, const MatrixName& matrix, const std::string& parent,
                      ModuleNames& to) const {
    auto own = renamed.find(part + "." + matrix.name);
    own = own != renamed.end() ? own : renamed.find(matrix.name);
    for (const std::string& module : own != renamed.end() ? own->second : matrix.modules) {
      to.push_back(parent + module);
    }
  }
};

LayerNames layer_names(const std::string& type) {
  LayerNames names;
  if (type.starts_with("qwen")) {
    names.parents["shared_experts"] = "mlp.shared_expert.";
    names.mtp_layer = "mtp.layers.0";
  }
  if (type == "qwen3_next") {
    names.renamed["in_proj_qkvz"] = {"linear_attn.in_proj_qkvz"};
  } else if (type == "mixtral" || type == "minimax_m2") {
    names.parents["experts"] = "block_sparse_moe.experts.";
    names.renamed = {{"gate_up_proj", {"w1", "w3"}}, {"down_proj", {"w2"}}};
  } else if (type == "kimi_linear" || type.starts_with("minimax_m3")) {
    names.parents["experts"] = "block_sparse_moe.experts.";
    names.parents["shared_experts"] = "block_sparse_moe.shared_experts.";
    names.renamed = {{"experts.gate_up_proj", {"w1", "w3"}},
                     {"experts.down_proj", {"w2"}},
                     {"in_proj_qkvz", {"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"}},
                     {"out_proj", {"self_attn.o_proj"}}};
  } else if (type == "deepseek_v4" || type == "deepseek_ref") {
    names.parents = {{"experts", "ffn.experts."}, {"shared_experts", "ffn.shared_experts."}};
    names.renamed = {{"gate_up_proj", {"w1", "w3"}},
                     {"down_proj", {"w2"}},
                     {"fused_wqa_wkv", {"attn.wq_a", "attn.wkv"}},
                     {"wq_b", {"attn.wq_b"}},
                     {"wo_a", {"attn.wo_a"}},
                     {"wo_b", {"attn.wo_b"}},
                     {"indexer_wq_b", {"attn.indexer.wq_b"}}};
    names.mtp_layer = "mtp.0";
  } else if (type.starts_with("nemotron_h")) {
    names.parents = {{"dense_mlp", "mixer."},
                     {"experts", "mixer.experts."},
                     {"shared_experts", "mixer.shared_experts."}};
    names.renamed = {{"gate_up_proj", {"up_proj"}},
                     {"qkv_proj", {"mixer.q_proj", "mixer.k_proj", "mixer.v_proj"}},
                     {"o_proj", {"mixer.o_proj"}}};
    names.mtp_layer = "mtp.layers.1";
  } else if (type.starts_with("step3p")) {
    names.parents["experts"] = "moe.experts.";
    names.parents["shared_experts"] = "share_expert.";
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
        has_backbone_(list.mentions("backbone")),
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
      // Beside an image encoder, the language model has one of two prefixes. Nemotron has a third.
      const auto is_under = [&](const char* root) {
        return name.starts_with("model.") && list_.contains(root + name.substr(name.find('.')));
      };
      return list_.contains(name) || (has_backbone_ && is_under("backbone")) ||
             (is_wrapped_ &&
              (is_under("language_model.model") || is_under("model.language_model")));
    });
  }

 private:
  ModuleList& list_;
  bool is_wrapped_;
  bool has_backbone_;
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
          names.add_modules_of(part, matrix, parent, parts[part][matrix.name][layer]);
        }
        if (part != "experts") {
          continue;
        }
        // An engine gives a layer's experts the format of the first. One layer in full shows a
        // pattern that tells them apart.
        const std::int64_t experts = parts.contains(part) ? 1 : group.mlp.experts.count;
        for (std::int64_t expert = 0; expert < experts; ++expert) {
          for (const MatrixName& matrix : Mlp::matrices()) {
            names.add_modules_of(part, matrix, fmt::format("{}{}.", parent, expert),
                                 parts[part][""][layer]);
          }
        }
      }
    }
  }
  return parts;
}

/// Looks modules up in the rules, and numbers the formats that it meets.
class FormatFinder {
 public:
  explicit FormatFinder(FormatRules& rules) : rules_(rules) {
    for (FormatRules::Rule& rule : rules.rules) {
      finders_.emplace_back(rule.modules);
    }
  }

  /// Null if no rule lists the module.
  const MatrixFormat* listed_format(const std::string& module) {
    for (std::size_t index = 0; index < finders_.size(); ++index) {
      if (!rules_.rules[index].modules.empty() && finders_[index].finds(module)) {
        return &rules_.rules[index].format;
      }
    }
    return nullptr;
  }

  const MatrixFormat& format_of(const std::string& module) {
    const MatrixFormat* listed = listed_format(module);
    return listed != nullptr ? *listed : rules_.otherwise;
  }

  /// Throws InputError unless they all have the same.
  const MatrixFormat& joint_format(const ModuleNames& modules) {
    const MatrixFormat& first = format_of(modules.front());
    for (const std::string& other : modules) {
      if (const MatrixFormat& format = format_of(other); format != first) {
        const bool is_first_wide = first.quantization.empty();
        Problem problem =
            not_modelled(rules_.source, "quantization of only some modules that an engine joins");
        problem.cause +=
            fmt::format(": {} is quantised, but {} is {}", is_first_wide ? other : modules.front(),
                        is_first_wide ? modules.front() : other,
                        is_first_wide || format.quantization.empty() ? "not" : "in another format");
        throw InputError({problem});
      }
    }
    return first;
  }

 private:
  FormatRules& rules_;
  std::vector<ModuleFinder> finders_;
};

using FormatsByLayer = std::map<std::int64_t, MatrixFormat>;
/// By a part, and then by the name of one of its matrices.
using FormatsByPart = std::map<std::string, std::map<std::string, FormatsByLayer>>;

/// The layers in which a matrix has the format: true for all, false for none, or a list.
Node layers_in_format(const FormatsByLayer& matrix, const MatrixFormat& format) {
  Node layers = Node::list();
  for (const auto& [layer, own] : matrix) {
    if (own == format) {
      layers.append(layer);
    }
  }
  const std::size_t count = layers.children().size();
  return count == 0 || count == matrix.size() ? Node(count > 0) : layers;
}

Node parts_in_format(const FormatsByPart& all, const MatrixFormat& format) {
  Node parts = Node::map();
  for (const auto& [part, matrices] : all) {
    Node by_matrix = Node::map();
    for (const auto& [name, matrix] : matrices) {
      if (const Node layers = layers_in_format(matrix, format); as_boolean(layers) != false) {
        by_matrix.set(name, layers);
      }
    }
    if (const std::vector<Node>& values = by_matrix.children(); !values.empty()) {
      const auto is_like_first = [&](const Node& value) {
        return to_json(value) == to_json(values.front());
      };
      const bool is_whole_part =
          values.size() == matrices.size() && std::ranges::all_of(values, is_like_first);
      parts.set(part, is_whole_part ? values.front() : by_matrix);
    }
  }
  return parts;
}

/// A module of the MTP layer's MLP, which holds most of its weights.
std::string mtp_module(const ModelShape& model) {
  LayerNames names = layer_names(model.model_type);
  const bool has_experts = model.mtp_layer.mlp.has_experts();
  const std::string part = has_experts ? "experts" : "dense_mlp";
  const std::string layer =
      names.mtp_layer.empty() ? fmt::format("{}.{}", names.layers, model.layers) : names.mtp_layer;
  ModuleNames modules;
  names.add_modules_of(part, Mlp::matrices().back(),
                       fmt::format("{}.{}{}", layer, names.parents[part], has_experts ? "0." : ""),
                       modules);
  return modules.front();
}

/// Routed experts outweigh all else, and then MLPs do.
std::int64_t weight_of_part(const std::string& part) {
  return part == "experts" ? 100 : part == "dense_mlp" ? 3 : 1;
}

}  // namespace

std::vector<PartsInFormat> parts_by_format(FormatRules& rules, const ModelShape& model) {
  FormatFinder finder(rules);
  std::vector<std::pair<std::int64_t, MatrixFormat>> weights{{0, rules.otherwise}};
  const auto count = [&](const MatrixFormat& format, std::int64_t weight) {
    auto known = std::ranges::find(weights, format, &decltype(weights)::value_type::second);
    (known != weights.end() ? *known : weights.emplace_back(0, format)).first += weight;
  };
  FormatsByPart all;
  for (const auto& [part, matrices] : modules_by_part(model)) {
    for (const auto& [name, by_layer] : matrices) {
      for (const auto& [layer, modules] : by_layer) {
        count(all[part][name][layer] = finder.joint_format(modules), weight_of_part(part));
      }
    }
  }
  const MatrixFormat* head = finder.listed_format("lm_head");
  count(head != nullptr ? *head : MatrixFormat(), 0);
  count({}, 0);
  std::ranges::stable_sort(weights, std::greater(), [](const auto& entry) {
    return entry.second.quantization.empty() ? -1 : entry.first;
  });
  if (weights.front().second.quantization.empty()) {
    throw InputError({not_modelled(rules.source, "quantization that targets no known module")});
  }
  std::vector<PartsInFormat> formats;
  for (const auto& [weight, format] : weights) {
    Node parts = formats.empty() ? Node::map() : parts_in_format(all, format);
    if (!format.quantization.empty() && head != nullptr && *head == format) {
      parts.set("lm_head", true);
    }
    if (format.quantization.empty() && model.mtp_layers > 0 &&
        finder.format_of(mtp_module(model)) == format) {
      parts.set("mtp", true);
    }
    formats.push_back({format, parts});
  }
  return formats;
}

}  // namespace orrery
