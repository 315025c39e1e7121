// The keys of a shape file that say how each matrix is stored.

#include <fmt/core.h>

#include <array>
#include <set>

#include "spec/model/shape_section.hpp"

namespace orrery {
namespace {

constexpr auto scale_keys = std::to_array<Key>({
    size_key("bits", "the bits of a scale and its zero point", 64),
    size_key("inputs", "the group size: weights of a row that share a scale", 0x1p20, false),
    size_key("outputs", "the rows that share it", 0x1p20, false),
});

constexpr auto other_format_keys = std::to_array<Key>({
    quantization_key,
    weight_only_key,
    scales_key,
    {.name = "parts", .help = "the parts that have this format", .required = true},
});

/// Gives a format to the parts that a map names.
class FormatAssigner {
 public:
  FormatAssigner(std::vector<LayerGroup>& layers, ModelShape& model, Problems& problems)
      : layers_(layers), model_(model), problems_(problems) {
    for (const LayerGroup& layer : layers) {
      for (const auto& [part, matrices] : layer.matrices_by_part()) {
        std::set<std::string>& names = known_[part];
        for (const MatrixName& matrix : matrices) {
          names.insert(matrix.name);
        }
      }
    }
  }

  void assign(const Fields& holder, std::string_view key, const MatrixFormat& format) {
    const Node* given = holder.node(key);
    if (given == nullptr) {
      return;
    }
    const char* flag = format.quantization.empty() ? "mtp" : "lm_head";
    std::vector<Key> keys{flag_key(flag, "whether that part is meant too")};
    for (const auto& [part, names] : known_) {
      keys.push_back({part});
    }
    const Fields parts = holder.section(*given, keys, key);
    if (parts.boolean(flag) == true && format.quantization.empty()) {
      model_.has_unquantized_mtp = true;
    } else if (parts.boolean(flag) == true) {
      model_.head_format = format;
    }
    for (const auto& [part, names] : known_) {
      const Node* value = parts.node(part);
      if (value == nullptr || !value->is_map() || names.empty()) {
        assign_in_layers(parts, part, part, part, format);
        continue;
      }
      keys.clear();
      for (const std::string& name : names) {
        keys.push_back({name});
      }
      const Fields matrices = parts.section(*value, keys, part);
      for (const std::string& name : names) {
        assign_in_layers(matrices, name, part, fmt::format("{}.{}", part, name), format);
      }
    }
  }

 private:
  /// The value under `key` says in which layers `matrices`, of `part`, have the format.
  void assign_in_layers(const Fields& fields, const std::string& key, const std::string& part,
                        const std::string& matrices, const MatrixFormat& format) {
    const Node* value = fields.node(key);
    if (value == nullptr || as_boolean(*value) == false) {
      return;
    }
    if (as_boolean(*value) == true) {
      model_.default_layer.formats[matrices] = format;
      for (LayerGroup& layer : layers_) {
        layer.formats[matrices] = format;
      }
    } else if (!value->is_list()) {
      fields.refuse(key, "is neither true, false nor a list of layers",
                    "Write true for every layer, or their numbers, such as [0, 1].");
    } else {
      for (const std::int64_t number :
           listed_layers(*value, fields.path_of(key), std::ssize(layers_), problems_)) {
        if (!layers_[number].matrices_by_part().contains(part)) {
          fields.refuse(key, fmt::format("lists layer {}, which has no {}", number, part),
                        "Check the number. If a kind of layer gives only a count under 'layers', "
                        "list its layers there instead.");
          return;
        }
        layers_[number].formats[matrices] = format;
      }
    }
  }

  std::vector<LayerGroup>& layers_;
  ModelShape& model_;
  Problems& problems_;
  /// The matrices of each part. One may be named even if no layer has it, since a drafter's might.
  std::map<std::string, std::set<std::string>> known_{{"attention", {}},
                                                      {"linear_attention", {}},
                                                      {"dense_mlp", {}},
                                                      {"shared_experts", {}},
                                                      {"experts", {}}};
};

}  // namespace

MatrixFormat read_matrix_format(const ShapeSection& section) {
  const ShapeSection scales = section.section("scales", scale_keys);
  return {section.text("quantization"),
          section.flag("weight_only"),
          {scales.size("bits"), scales.size("inputs"), scales.size("outputs", 1)}};
}

void read_other_formats(const ShapeSection& top, std::vector<LayerGroup>& layers, ModelShape& model,
                        Problems& problems) {
  if (!top.fields().has("unquantized") && !top.fields().has("formats")) {
    return;
  }
  FormatAssigner assigner(layers, model, problems);
  assigner.assign(top.fields(), "unquantized", {});
  for (const ShapeSection& entry : top.sections("formats", other_format_keys)) {
    entry.refuse_if(!entry.fields().has("quantization"), "quantization",
                    "an entry of formats has no quantization",
                    "Add it, or name these parts under unquantized.");
    assigner.assign(entry.fields(), "parts", read_matrix_format(entry));
  }
}

}  // namespace orrery
