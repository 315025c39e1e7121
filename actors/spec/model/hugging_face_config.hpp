#pragma once

#include <initializer_list>
#include <string>

#include "spec/model/model_shape.hpp"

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

/// Restates a `per_layer_config` in keys for whole kinds of layer. Throws InputError if it cannot.
void fold_per_layer_config(Node& text);

/// Adds the keys of a shape file that stand for a `quantization_config`, or for the `quantization`
/// of an hf_quant_config.json.
void add_quantization(const Node& quantization, Node& shape, Problems& problems);

/// The shape's `unquantized` map. Throws InputError if modules that an engine runs as one matrix
/// differ in format.
Node unquantized_parts(const Node& quantization, const ModelShape& model);

}  // namespace orrery
