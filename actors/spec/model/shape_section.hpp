#pragma once

#include "spec/model/model_shape.hpp"

// What the parts of the shape file's reader share.

namespace orrery {

constexpr Key size_key(std::string_view name, std::string_view help, double max,
                       bool required = true) {
  return {name, Key::Type::integer, help, 1, max, {}, required};
}

constexpr Key flag_key(std::string_view name, std::string_view help, bool required = false) {
  return {.name = name, .type = Key::Type::boolean, .help = help, .required = required};
}

/// A map of a shape file. What it leaves out reads as zero or false.
class ShapeSection {
 public:
  ShapeSection(const Node& map, std::span<const Key> keys, std::string path, Problems& problems)
      : fields_(map, keys, std::move(path), problems), problems_(&problems) {}

  ShapeSection section(std::string_view key, std::span<const Key> keys) const {
    const Node* map = fields_.node(key);
    return map != nullptr ? section_of(*map, key, keys)
                          : ShapeSection({}, {}, std::string(key), *problems_);
  }
  /// For a key that holds one map, or a list of them for layers that differ in size.
  std::vector<ShapeSection> sections(std::string_view key, std::span<const Key> keys) const {
    const Node* given = fields_.node(key);
    std::vector<ShapeSection> all;
    if (given != nullptr && !given->is_list()) {
      all.push_back(section_of(*given, key, keys));
    } else if (given != nullptr) {
      const bool is_too_long = std::ssize(given->children()) > max_layers;
      refuse_if(is_too_long, key, std::string(key) + " has more entries than there can be layers",
                "Give layers that are alike one entry.");
      for (const Node& map : is_too_long ? std::span<const Node>() : given->children()) {
        all.push_back(section_of(map, key, keys));
      }
    }
    return all;
  }
  std::int64_t size(std::string_view key, std::int64_t otherwise = 0) const {
    return fields_.integer(key).value_or(otherwise);
  }
  bool flag(std::string_view key) const { return fields_.boolean(key).value_or(false); }
  std::string text(std::string_view key) const { return fields_.text(key).value_or(""); }
  const Fields& fields() const { return fields_; }
  /// Null if `layers` is a count.
  const Node& layer_list() const { return layer_list_; }

  void refuse_if(bool is_wrong, std::string_view key, std::string cause, const char* remedy) const {
    if (is_wrong) {
      problems_->push_back({fields_.where(key), std::move(cause), remedy});
    }
  }

 private:
  /// Where the section's `layers` is a list, it reads as the length of that list.
  ShapeSection section_of(Node map, std::string_view key, std::span<const Key> keys) const {
    Node list;
    if (const Node* layers = map.find("layers"); layers != nullptr && layers->is_list()) {
      list = *layers;
      map.set("layers", Node(list.children().size()).locate(list.where()));
    }
    ShapeSection section(map, keys, std::string(key), *problems_);
    section.layer_list_ = list;
    return section;
  }

  Fields fields_;
  Problems* problems_;
  Node layer_list_;
};

/// The layers that a list names, up to its first fault. The model has `count`.
std::vector<std::int64_t> listed_layers(const Node& list, const std::string& path,
                                        std::int64_t count, Problems& problems);

/// Sets the model's layers and their formats. They are not to be used if there were problems.
void read_layer_groups(const ShapeSection& top, ModelShape& model, Problems& problems);

/// The format that the keys `quantization`, `weight_only` and `scales` of a section state.
MatrixFormat read_matrix_format(const ShapeSection& section);

/// Applies `unquantized` and `formats` to the model, whose `layers` are not yet grouped.
void read_other_formats(const ShapeSection& top, std::vector<LayerGroup>& layers, ModelShape& model,
                        Problems& problems);

constexpr Key quantization_key{.name = "quantization",
                               .type = Key::Type::text,
                               .help = "the format of the weights",
                               .choices = "fp8 int8 mxfp4 nvfp4 int4"};
constexpr Key scales_key{.name = "scales", .help = "how many weights share a scale, and its size"};
constexpr Key weight_only_key =
    flag_key("weight_only", "whether quantised weights are widened for the arithmetic");

// The kinds of mixer, by the file that has them.
std::vector<MixerKind> softmax_mixer_kinds();
std::vector<MixerKind> sparse_mixer_kinds();
std::vector<MixerKind> state_mixer_kinds();

template <class Kind>
MixerKind mixer_kind(std::string_view key, std::string_view help, std::span<const Key> keys) {
  return {{.name = key, .help = help}, keys, [](const MixerSource& source) {
            return std::shared_ptr<Mixer>(std::make_shared<Kind>(source));
          }};
}

/// The grouped-query attention that a shape file's top-level keys describe.
std::shared_ptr<Mixer> read_full_attention(const ShapeSection& top);

}  // namespace orrery
