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

  /// Where the section's `layers` is a list, it reads as the length of that list.
  ShapeSection section(std::string_view key, std::span<const Key> keys) const {
    if (fields_.node(key) == nullptr) {
      return {{}, {}, std::string(key), *problems_};
    }
    Node map = *fields_.node(key);
    Node list;
    if (const Node* layers = map.find("layers"); layers != nullptr && layers->is_list()) {
      list = *layers;
      map.set("layers", Node(list.children().size()).locate(list.where()));
    }
    ShapeSection section(map, keys, std::string(key), *problems_);
    section.layer_list_ = list;
    return section;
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
  Fields fields_;
  Problems* problems_;
  Node layer_list_;
};

/// Sets the model's `default_layer` and `groups`. They are not to be used if there were problems.
void read_layer_groups(const ShapeSection& top, ModelShape& model, Problems& problems);

}  // namespace orrery
