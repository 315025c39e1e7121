#include <algorithm>

#include "spec/model/hugging_face_config.hpp"

namespace orrery {
namespace {

std::int64_t group_size_in(const Node& map, std::int64_t otherwise) {
  const Node& stated = config_value(map, {"group_size", "q_group_size"});
  // A size of -1 stands for a whole row. One that is no number is left for the shape to refuse.
  const std::int64_t size = stated.is_null() ? otherwise : as_integer(stated).value_or(-2);
  return size == -1 ? 0 : size;
}

/// Scales for blocks whose size is written as [outputs, inputs].
Scales block_scales(const Node& block) {
  const std::vector<Node>& sides = block.children();
  const auto side = [&](std::size_t index) {
    return sides.size() == 2 ? as_integer(sides[index]).value_or(-1) : -1;
  };
  // The MX formats have a scale of one byte for every 32 weights of a row.
  return {side(0) == 1 && side(1) == 32 ? 8 : 32, side(1), side(0)};
}

/// The format of a tensor, as compressed-tensors, ModelOpt or Quark describe it.
std::string tensor_format(const Node& tensor) {
  std::string type = config_value(tensor, {"type", "dtype"}).text();
  type += config_value(tensor, {"num_bits"}).text();
  if (type == "float4" || type == "fp4") {
    return group_size_in(tensor, 0) == 32 ? "mxfp4" : "nvfp4";
  }
  if (type == "float8" || type.starts_with("fp8")) {
    return "fp8";
  }
  return type == "int8" || type == "int4" ? type : "";
}

/// A 16-bit scale for each group of integers, and a zero point as wide as one of them.
Scales integer_scales(const std::string& format, std::int64_t group_size, bool has_zero_point) {
  return {16 + (!has_zero_point ? 0 : format == "int4" ? 4 : 8), group_size};
}

Scales tensor_scales(const Node& tensor, const std::string& format) {
  const std::string& strategy = config_value(tensor, {"strategy", "qscheme"}).text();
  const std::int64_t group_size = group_size_in(tensor, format == "nvfp4" ? 16 : 0);
  if (const Node& block = config_value(tensor, {"block_structure", "block_size"});
      !block.is_null()) {
    return block_scales(block);
  }
  if (group_size == 0 && !strategy.ends_with("channel")) {
    return {};
  }
  if (format.starts_with("int")) {
    return integer_scales(format, group_size,
                          as_boolean(config_value(tensor, {"symmetric"})) == false);
  }
  return {format.ends_with("fp4") || group_size == 32 ? 8 : 32, group_size};
}

MatrixFormat scheme_of_group(const Node& group) {
  const Node& weights = config_value(group, {"weights", "weight"});
  const std::string format = tensor_format(weights);
  const Node& inputs = config_value(group, {"input_activations", "input_tensors"});
  // Beside activations in another format, as in W4A8, the weights are widened.
  return {format, tensor_format(inputs) != format, tensor_scales(weights, format)};
}

/// AWQ and GPTQ.
MatrixFormat integer_scheme(const Node& quantization, const std::string& method) {
  const Node& stated = config_value(quantization, {"bits", "w_bit"});
  const std::int64_t bits = stated.is_null() ? 4 : as_integer(stated).value_or(0);
  const std::string format = bits == 4 ? "int4" : bits == 8 ? "int8" : "";
  // The zero points of a symmetric GPTQ checkpoint are dropped as it is loaded.
  const bool has_zero_point =
      method == "gptq" ? as_boolean(config_value(quantization, {"sym"})) == false
                       : as_boolean(config_value(quantization, {"zero_point", "has_zero_point"}))
                             .value_or(method == "awq");
  return {format, true, integer_scales(format, group_size_in(quantization, 128), has_zero_point)};
}

/// Its `quantization` is empty if the format is not modelled.
MatrixFormat scheme_of(const Node& quantization, const std::string& method) {
  if (const Node& block = config_value(quantization, {"weight_block_size"});
      (method == "fp8" || method == "mxfp8") && !block.is_null()) {
    return {"fp8", false, block_scales(block)};
  }
  if (method == "fbgemm_fp8" || method.starts_with("FP8_PER_CHANNEL")) {
    return {"fp8", false, {.bits = 32}};
  }
  if (method == "fp8" || method.starts_with("FP8")) {
    return {"fp8", false, method.starts_with("FP8_PB") ? Scales{32, 128, 128} : Scales()};
  }
  if (method == "mxfp8" || method == "MXFP8") {
    return {"fp8", false, {8, 32}};
  }
  if (method.find("NVFP4") != std::string::npos) {
    return {"nvfp4", !method.starts_with("NVFP4"), {8, group_size_in(quantization, 16)}};
  }
  if (method.find("MXFP4") != std::string::npos) {
    return {"mxfp4", method != "MXFP4", {8, 32}};
  }
  if (method == "mxfp4") {
    return {"mxfp4", true};
  }
  if (method == "awq" || method == "gptq" || method.ends_with("_AWQ")) {
    return integer_scheme(quantization, method);
  }
  if (method == "quark") {
    return scheme_of_group(config_value(quantization, {"global_quant_config"}));
  }
  return {};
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

/// Reads each tool's way of saying which module has which format.
class RuleReader {
 public:
  RuleReader(const Node& quantization, const Node& text)
      : quantization_(quantization),
        text_(text),
        method_(config_value(quantization, {"quant_algo", "quant_method"})),
        rules_{.source = quantization} {}

  /// Throws InputError.
  FormatRules read() {
    if (method_.text() == "MIXED_PRECISION") {
      read_listed_layers();
    } else {
      read_exclusions();
      read_schemes();
    }
    // DeepSeek-V4 states its experts' format apart from that of its other weights.
    if (config_value(text_, {"expert_dtype"}).text() == "fp4" &&
        rules_.otherwise.quantization == "fp8") {
      list_for({"mxfp4", false, {8, 32}}).add("experts", quantization_.where());
    }
    return std::move(rules_);
  }

 private:
  MatrixFormat modelled(MatrixFormat format, const std::string& name) const {
    if (format.quantization.empty() || rules_.rules.size() > most_rules) {
      throw InputError({not_modelled(
          quantization_,
          format.quantization.empty()
              ? "a weight format other than FP8, INT8, FP4 or INT4, here " + in_quotes(name)
              : "a checkpoint with over 64 formats")});
    }
    return format;
  }

  ModuleList& list_for(const MatrixFormat& format) {
    const auto rule = std::ranges::find(rules_.rules, format, &FormatRules::Rule::format);
    return rule != rules_.rules.end()
               ? rule->modules
               : rules_.rules.emplace_back(FormatRules::Rule{ModuleList(), format}).modules;
  }

  /// ModelOpt names every module that it quantised. The others stay as they were.
  void read_listed_layers() {
    for (const Node& entry : config_value(quantization_, {"quantized_layers"}).children()) {
      const std::string& name = config_value(entry, {"quant_algo"}).text();
      list_for(modelled(scheme_of(entry, name), name)).add(entry.key(), entry.where());
    }
    if (const Node& before = config_value(text_, {"quantization_config"});
        config_value(before, {"quant_method"}).text() == "fp8") {
      rules_.otherwise = scheme_of(before, "fp8");
    }
  }

  void read_exclusions() {
    ModuleList excluded(method_.text() == "awq" || method_.key() == "quant_algo" ||
                        method_.text() == "modelopt");
    for (const char* key :
         {"ignore", "ignored_layers", "exclude", "exclude_modules", "modules_to_not_convert"}) {
      add_modules(excluded, config_value(quantization_, {key}));
    }
    rules_.rules.push_back({std::move(excluded), {}});
  }

  void read_schemes() {
    const std::string& method = method_.text();
    const Node& groups = config_value(quantization_, {"config_groups"});
    const MatrixFormat common = scheme_of(quantization_, method);
    if (groups.children().empty()) {
      modelled(common, method);
    }
    const bool is_stated = !common.quantization.empty();
    for (const Node& group : groups.children()) {
      const MatrixFormat format = is_stated ? common : modelled(scheme_of_group(group), method);
      const Node& targets = config_value(group, {"targets"});
      if (targets.is_null() || std::ranges::count(targets.children(), "Linear", &Node::text) > 0) {
        rules_.otherwise = format;
      } else {
        add_modules(list_for(format), targets);
      }
    }
    for (const Node& own : config_value(quantization_, {"layer_quant_config"}).children()) {
      list_for(modelled(scheme_of_group(own), method)).add(own.key(), own.where());
    }
    read_gptq_rules(common);
    if (const Node& only = config_value(quantization_, {"modules_in_block_to_quantize"});
        !only.children().empty()) {
      add_modules(list_for(common), only);
    } else if (groups.children().empty()) {
      rules_.otherwise = common;
    }
  }

  /// A key is an expression, after `-:` to leave modules out, and else with settings for them.
  void read_gptq_rules(const MatrixFormat& common) {
    for (const Node& rule : config_value(quantization_, {"dynamic"}).children()) {
      const std::string& key = rule.key();
      Node settings = quantization_;
      for (const Node& setting : rule.children()) {
        settings.set(setting.key(), setting);
      }
      const bool is_marked = key.starts_with("-:") || key.starts_with("+:");
      list_for(key.starts_with("-:") ? MatrixFormat()
                                     : modelled(integer_scheme(settings, "gptq"), key))
          .add("re:" + key.substr(is_marked ? 2 : 0), rule.where());
    }
    if (as_boolean(config_value(quantization_, {"lm_head"})) == true) {
      list_for(common).add("lm_head", quantization_.where());
    }
  }

  static constexpr std::size_t most_rules = 64;

  const Node& quantization_;
  const Node& text_;
  const Node& method_;
  FormatRules rules_;
};

void write_format(const MatrixFormat& format, const Location& where, Node& to) {
  to.set("quantization", format.quantization);
  if (format.weight_only) {
    to.set("weight_only", true);
  }
  if (const Scales& scales = format.scales; scales.bits > 0) {
    Node map = Node::map({{"bits", scales.bits}});
    if (scales.inputs != 0) {
      map.set("inputs", Node(scales.inputs).locate(where));
    }
    if (scales.outputs != 1) {
      map.set("outputs", Node(scales.outputs).locate(where));
    }
    to.set("scales", map);
  }
}

void add_cache_quantization(const Node& quantization, Node& shape, Problems& problems) {
  const Node& cache = config_value(quantization, {"kv_cache_quant_algo", "kv_cache_scheme"});
  // `static` and `dynamic` only say which scales there are for a cache that the user makes FP8.
  if (cache.text() == "FP8" || tensor_format(cache) == "fp8") {
    shape.set("kv_cache_quantization", "fp8");
  } else if (!cache.is_null() && cache.text() != "static" && cache.text() != "dynamic") {
    problems.push_back(not_modelled(cache, "KV cache quantization other than FP8"));
  }
}

}  // namespace

void add_quantization(const Node& quantization, const Node& text, Node& shape, Problems& problems) {
  add_cache_quantization(quantization, shape, problems);
  std::vector<PartsInFormat> formats;
  if (!collect(problems, [&] {
        FormatRules rules = RuleReader(quantization, text).read();
        formats = parts_by_format(rules, read_model_shape(shape));
      })) {
    return;
  }
  shape.set("quantization", formats.front().format.quantization);
  if (const Node& method = config_value(quantization, {"quant_algo", "quant_method"});
      !method.is_null()) {
    shape.set("quantization_method", method.key() == "quant_algo" ? "modelopt" : method.text());
  }
  write_format(formats.front().format, quantization.where(), shape);
  Node others = Node::list();
  for (const auto& [format, parts] : formats) {
    if (!parts.children().empty() && format.quantization.empty()) {
      shape.set("unquantized", parts);
    } else if (!parts.children().empty()) {
      Node entry = Node::map();
      write_format(format, quantization.where(), entry);
      others.append(entry.set("parts", parts));
    }
  }
  if (!others.children().empty()) {
    shape.set("formats", others);
  }
}

}  // namespace orrery
