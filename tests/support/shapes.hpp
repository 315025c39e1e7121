#pragma once

#include <string>

#include "base/document.hpp"
#include "spec/model/model_shape.hpp"

namespace orrery::test {

/// Lays `keys`, the inside of a YAML map, over a shape file, and reads the result.
inline ModelShape reshaped(Node& shape, const std::string& keys) {
  const Node changes = parse_document("{" + keys + "}", "changes");
  for (const Node& change : changes.children()) {
    shape.set(change.key(), change);
  }
  return read_model_shape(shape);
}

/// The KV heads and head size of the layers with full attention, and then of those with a window.
inline std::vector<std::int64_t> full_and_window_heads(const ModelShape& model) {
  std::vector<std::int64_t> sizes;
  for (const Retention retention : {Retention::full, Retention::window}) {
    for (const LayerGroup& group : model.groups) {
      if (group.mixer->retention == retention) {
        sizes.insert(sizes.end(), {group.mixer->kv_heads, group.mixer->head_dim});
      }
    }
  }
  return sizes;
}

}  // namespace orrery::test
