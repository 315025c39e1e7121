#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "spec/hugging_face_config.hpp"

namespace orrery {
namespace {

/// How a checkpoint stores its layers. The format is empty if it is not modelled.
struct Scheme {
  std::string format;
  bool weight_only = false;

  bool operator==(const Scheme&) const = default;
};

/// The format of a tensor, as compressed-tensors, ModelOpt or Quark describe it.
std::string tensor_format(const Node& tensor) {
  std::string type = config_value(tensor, {"type", "dtype"}).text();
  type += config_value(tensor, {"num_bits"}).text();
  if (type == "float4" || type == "fp4") {
    return as_integer(config_value(tensor, {"group_size"})) == 32 ? "mxfp4" : "nvfp4";
  }
  if (type == "float8" || type.starts_with("fp8")) {
    return "fp8";
  }
  return type == "int8" || type == "int4" ? type : "";
}

Scheme scheme_of_group(const Node& group) {
  const std::string format = tensor_format(config_value(group, {"weights", "weight"}));
  const Node& inputs = config_value(group, {"input_activations", "input_tensors"});
  const bool covers_all =
      std::ranges::all_of(config_value(group, {"targets"}).children(),
                          [](const Node& name) { return name.text() == "Linear"; });
  if (!covers_all || (!inputs.is_null() && tensor_format(inputs) != format)) {
    return {};
  }
  return {format, inputs.is_null()};
}

Scheme scheme_of(const Node& quantization, const std::string& method) {
  // These give some modules a format of their own.
  if (!config_value(quantization, {"dynamic", "layer_quant_config"}).children().empty()) {
    return {};
  }
  if (method == "fp8" || method == "fbgemm_fp8" || method.starts_with("FP8")) {
    return {"fp8"};
  }
  if (method == "NVFP4") {
    return {"nvfp4"};
  }
  if (method == "mxfp4") {
    return {"mxfp4", true};
  }
  if (method == "awq" || method == "gptq" || method == "W4A16_AWQ") {
    const Node& stated = config_value(quantization, {"bits", "w_bit"});
    const std::int64_t bits = stated.is_null() ? 4 : as_integer(stated).value_or(0);
    return {bits == 4 ? "int4" : bits == 8 ? "int8" : "", true};
  }
  if (method == "quark") {
    return scheme_of_group(config_value(quantization, {"global_quant_config"}));
  }
  const std::vector<Node>& groups = config_value(quantization, {"config_groups"}).children();
  const Scheme first = groups.empty() ? Scheme() : scheme_of_group(groups.front());
  const auto is_same = [&](const Node& group) { return scheme_of_group(group) == first; };
  return std::ranges::all_of(groups, is_same) ? first : Scheme();
}

bool mentions(std::string_view name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return name.find(word) != std::string_view::npos; });
}

/// Whether a shape leaves the module unquantised anyway, or does not count it.
bool is_never_quantized(std::string_view name) {
  name = name.substr(0, name.find_last_not_of("$*.") + 1);
  return name.ends_with("gate") ||
         mentions(name, {"lm_head", "embed", "norm", "router", "bias", "vision", "visual", "mtp",
                         "projector", "conv1d", "in_proj_a", "in_proj_b", "output_layer"});
}

/// The number in `model.layers.12.mlp`. A pattern has none.
std::optional<std::int64_t> layer_named(std::string_view name) {
  constexpr std::string_view before = "layers.";
  const std::size_t found = name.find(before);
  if (found == std::string_view::npos) {
    return std::nullopt;
  }
  name.remove_prefix(found + before.size());
  std::int64_t layer = 0;
  const bool is_number =
      std::from_chars(name.data(), name.data() + name.size(), layer).ec == std::errc{};
  return is_number ? std::optional(layer) : std::nullopt;
}

/// What a list of modules names of one part of the layers.
struct SkippedPart {
  std::string_view key;
  std::int64_t layers = 0;
  std::set<std::int64_t> named_layers;
  bool in_every_layer = false;
  bool has_first_matrix = false;
  bool has_last_matrix = false;

  void add(std::string_view name) {
    const auto layer = layer_named(name);
    if (layer) {
      named_layers.insert(*layer);
    }
    in_every_layer = in_every_layer || !layer;
    const bool is_last = mentions(name, {"o_proj", "out_proj", "down_proj", "w2"});
    has_first_matrix = has_first_matrix || !is_last;
    has_last_matrix = has_last_matrix || is_last || !mentions(name, {"_proj", "w1", "w3"});
  }
  bool is_named() const { return layers > 0 && (has_first_matrix || has_last_matrix); }
  bool is_whole() const {
    return has_first_matrix && has_last_matrix &&
           (in_every_layer || std::ssize(named_layers) >= layers);
  }
};

/// The `unquantized` map for a list of modules, or nothing if the list splits a part.
std::optional<Node> unquantized_parts(const Node& modules, const ModelShape& model) {
  const bool has_shared = model.experts.shared_intermediate_size > 0;
  auto parts = std::to_array<SkippedPart>({
      {"linear_attention", model.linear_attention.layers},
      {"attention", model.layers - model.linear_attention.layers},
      {"shared_experts", has_shared ? model.experts.layers : 0},
      {"experts", model.experts.layers},
      {"dense_mlp", model.dense_layers()},
  });
  auto& [linear, attention, shared, experts, dense] = parts;
  for (const Node& module : modules.children()) {
    const std::string& name = module.text();
    // Layers past the last one draft tokens, and are not loaded.
    if (is_never_quantized(name) || layer_named(name) >= model.layers) {
      continue;
    }
    SkippedPart* part = mentions(name, {"linear_attn"})                               ? &linear
                        : mentions(name, {"attn"})                                    ? &attention
                        : mentions(name, {"shared_expert"})                           ? &shared
                        : mentions(name, {"experts"})                                 ? &experts
                        : mentions(name, {"mlp", "feed_forward"}) && dense.layers > 0 ? &dense
                                                                                      : nullptr;
    if (part == nullptr) {
      return std::nullopt;
    }
    part->add(name);
  }
  Node kept = Node::map();
  for (const SkippedPart& part : parts) {
    if (part.is_named() && !part.is_whole()) {
      return std::nullopt;
    }
    if (part.is_named()) {
      kept.set(part.key, true);
    }
  }
  return kept;
}

}  // namespace

void add_quantization(const Node& quantization, const ModelShape& model, Node& shape,
                      Problems& problems) {
  const Node& cache = config_value(quantization, {"kv_cache_quant_algo", "kv_cache_scheme"});
  if (cache.text() == "FP8" || tensor_format(cache) == "fp8") {
    shape.set("kv_cache_quantization", "fp8");
  } else if (!cache.is_null()) {
    problems.push_back(not_modelled(cache, "KV cache quantization other than FP8"));
  }
  const std::string& method = config_value(quantization, {"quant_algo", "quant_method"}).text();
  const Scheme scheme = scheme_of(quantization, method);
  if (scheme.format.empty()) {
    problems.push_back(
        not_modelled(quantization,
                     "quantization other than one format of FP8, INT8, FP4 or INT4 throughout, "
                     "here " +
                         in_quotes(method)));
    return;
  }
  shape.set("quantization", scheme.format);
  if (scheme.weight_only) {
    shape.set("weight_only", true);
  }
  const Node& modules = config_value(quantization, {"ignore", "ignored_layers", "exclude",
                                                    "exclude_modules", "modules_to_not_convert"});
  const std::optional<Node> kept = unquantized_parts(modules, model);
  if (!kept) {
    problems.push_back(not_modelled(modules, "quantization of only some layers or matrices"));
  } else if (!kept->children().empty()) {
    shape.set("unquantized", *kept);
  }
}

}  // namespace orrery
