#pragma once

#include <functional>

#include "base/node.hpp"

namespace orrery {

/// A list with `convert(item)` for each item.
template <class Items, class Convert = std::identity>
Node list_of(const Items& items, const Convert& convert = {}) {
  Node list = Node::list();
  for (const auto& item : items) {
    list.append(convert(item));
  }
  return list;
}

/// A map with `convert(value)` for each pair of a key and a value.
template <class Pairs, class Convert = std::identity>
Node map_of(const Pairs& pairs, const Convert& convert = {}) {
  Node map = Node::map();
  for (const auto& [key, value] : pairs) {
    map.set(key, convert(value));
  }
  return map;
}

}  // namespace orrery
