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
  if (!inputs.is_null() && tensor_format(inputs) != format) {
    return {};
  }
  return {format, inputs.is_null(), tensor_scales(weights, format)};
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

/// Whether some modules have a format of their own. GPTQ's `-:` only leaves modules out.
bool mixes_formats(const Node& quantization) {
  return !config_value(quantization, {"layer_quant_config"}).children().empty() ||
         as_boolean(config_value(quantization, {"lm_head"})) == true ||
         !std::ranges::all_of(config_value(quantization, {"dynamic"}).children(),
                              [](const Node& rule) { return rule.key().starts_with("-:"); });
}

/// Its `quantization` is empty if the format is not modelled.
MatrixFormat scheme_of(const Node& quantization, const std::string& method) {
  if (mixes_formats(quantization)) {
    return {};
  }
  if (const Node& block = config_value(quantization, {"weight_block_size"});
      method == "fp8" && !block.is_null()) {
    return {"fp8", false, block_scales(block)};
  }
  if (method == "fbgemm_fp8" || method.starts_with("FP8_PER_CHANNEL")) {
    return {"fp8", false, {.bits = 32}};
  }
  if (method == "fp8" || method.starts_with("FP8")) {
    return {"fp8", false, method.starts_with("FP8_PB") ? Scales{32, 128, 128} : Scales()};
  }
  if (method == "NVFP4") {
    return {"nvfp4", false, {8, group_size_in(quantization, 16)}};
  }
  if (method == "mxfp4") {
    return {"mxfp4", true};
  }
  if (method == "awq" || method == "gptq" || method == "W4A16_AWQ") {
    return integer_scheme(quantization, method);
  }
  if (method == "quark") {
    return scheme_of_group(config_value(quantization, {"global_quant_config"}));
  }
  const std::vector<Node>& groups = config_value(quantization, {"config_groups"}).children();
  const MatrixFormat first = groups.empty() ? MatrixFormat() : scheme_of_group(groups.front());
  const auto is_same = [&](const Node& group) { return scheme_of_group(group) == first; };
  return std::ranges::all_of(groups, is_same) ? first : MatrixFormat();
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

void add_quantization(const Node& quantization, Node& shape, Problems& problems) {
  add_cache_quantization(quantization, shape, problems);
  const Node& method = config_value(quantization, {"quant_algo", "quant_method"});
  const MatrixFormat format = scheme_of(quantization, method.text());
  if (format.quantization.empty()) {
    problems.push_back(
        not_modelled(quantization,
                     "quantization other than one format of FP8, INT8, FP4 or INT4 throughout, "
                     "here " +
                         in_quotes(method.text())));
    return;
  }
  shape.set("quantization", format.quantization);
  if (!method.is_null()) {
    shape.set("quantization_method", method.key() == "quant_algo" ? "modelopt" : method.text());
  }
  if (format.weight_only) {
    shape.set("weight_only", true);
  }
  if (const Scales& scales = format.scales; scales.bits > 0) {
    const auto size = [&](std::int64_t value) { return Node(value).locate(quantization.where()); };
    Node map = Node::map({{"bits", scales.bits}});
    if (scales.inputs != 0) {
      map.set("inputs", size(scales.inputs));
    }
    shape.set("scales", scales.outputs == 1 ? map : map.set("outputs", size(scales.outputs)));
  }
  collect(problems, [&] {
    if (const Node kept = unquantized_parts(quantization, read_model_shape(shape));
        !kept.children().empty()) {
      shape.set("unquantized", kept);
    }
  });
}

}  // namespace orrery
