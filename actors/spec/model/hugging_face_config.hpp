#pragma once

#include <functional>
#include <initializer_list>
#include <string>

#include "spec/model/model_shape.hpp"
#include "spec/model/module_list.hpp"

// What the parts of the config.json reader share.

namespace orrery {

/// The value under the first of `keys` that has one, or else a null node.
inline const Node& config_value(const Node& map, std::initializer_list<std::string_view> keys) {
  static const Node none;
  for (const std::string_view key : keys) {
    if (const Node* value = map.find(key); value != nullptr && !value->is_null()) {
      return *value;
    }
  }
  return none;
}

/// Refuses a feature, at the entry that shows it.
inline Problem not_modelled(const Node& evidence, const std::string& feature) {
  return {evidence.where(), feature + " (" + evidence.key() + ") is not modelled",
          "Use a model that 'orrery list' shows, or describe a close one in a shape file "
          "(docs/models.md)."};
}

/// Reads sizes from a config, and reports faults under the config's own names.
class ConfigSizes {
 public:
  using Names = std::initializer_list<std::string_view>;

  ConfigSizes(const Node& config, Problems& problems) : config_(config), problems_(problems) {}

  const Node& value(Names names) const { return config_value(config_, names); }
  /// A size that must be there. It keeps its place in the file.
  Node size(Names names) const { return checked(names, 1, true); }
  /// Zero if it is left out.
  std::int64_t count(Names names) const { return number(checked(names, 0, false)); }
  bool flag(std::string_view name, bool otherwise) const {
    return as_boolean(checked({.name = name, .type = Key::Type::boolean}, value({name})))
        .value_or(otherwise);
  }
  /// The entry for a layer in a list, or else a null node.
  const Node& of_layer(Names names, std::int64_t layer) const {
    static const Node none;
    const Node& list = value(names);
    return list.is_list() && layer < std::ssize(list.children()) ? list.children()[layer] : none;
  }
  /// The sizes in a map within the config.
  ConfigSizes within(const Node& map) const { return {map, problems_}; }
  void refuse(const Node& evidence, const std::string& feature) const {
    problems_.push_back(not_modelled(evidence, feature));
  }
  /// A size that was worked out from others.
  Node derived(std::int64_t size) const { return Node(size).locate(config_.where()); }
  static std::int64_t number(const Node& size) { return as_integer(size).value_or(0); }

 private:
  Node checked(Names names, double min, bool required) const {
    const Node& given = value(names);
    const std::string_view name = given.is_null() ? *names.begin() : given.key();
    return checked({name,
                    Key::Type::integer,
                    "this architecture needs it",
                    min,
                    max_context_limit,
                    {},
                    required},
                   given);
  }
  Node checked(const Key& key, const Node& given) const {
    const Fields fields(Node::map().locate(config_.where()).set(key.name, given), {&key, 1}, "",
                        problems_);
    return fields.node(key.name) != nullptr ? given : Node();
  }

  const Node& config_;
  Problems& problems_;
};

inline std::int64_t size_in(const Node& shape, std::string_view key) {
  return ConfigSizes::number(shape.at(key));
}

/// Sets a section of the shape for the layers that `sizes_of` gives a map for. If their maps
/// differ, it is a list with an entry for each distinct one.
void set_layer_sections(Node& shape, std::string_view key,
                        const std::function<Node(std::int64_t layer)>& sizes_of);

/// Fills in what the architecture implies, and renames the keys that are its own. Throws InputError
/// if it is unknown, or the config has a feature that is not modelled.
void restate_in_common_keys(const Node& config, Node& text);

/// Restates a `per_layer_config` in keys for whole kinds of layer. Throws InputError if it cannot.
void fold_per_layer_config(Node& text);

// Each of these adds its keys to a shape file.
void add_attention(const ConfigSizes& config, Node& shape);
void add_mlps(const ConfigSizes& config, Node& shape);
void add_encoders(const Node& config, Node& shape, Problems& problems);
/// From a `quantization_config`, or the `quantization` of an hf_quant_config.json.
void add_quantization(const Node& quantization, const Node& text, Node& shape, Problems& problems);

/// How a checkpoint stores its modules: as the first rule that lists one says, or else `otherwise`.
struct FormatRules {
  struct Rule {
    ModuleList modules;
    MatrixFormat format;
  };

  std::vector<Rule> rules;
  MatrixFormat otherwise;
  /// Where they were read from.
  Node source;
};

/// The matrices that have one format, as under `unquantized` in a shape file.
struct PartsInFormat {
  MatrixFormat format;
  Node parts = Node::map();
};

/// The format of most weights comes first, and unquantised is never that. Throws InputError if
/// modules that an engine runs as one matrix differ in format.
std::vector<PartsInFormat> parts_by_format(FormatRules& rules, const ModelShape& model);

}  // namespace orrery
