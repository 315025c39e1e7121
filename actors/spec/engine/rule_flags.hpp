#pragma once

#include <vector>

#include "base/fields.hpp"

namespace orrery {

/// A key in an engine's descriptor, and the member of a struct of rules that it sets.
template <class Rules>
using RuleFlag = std::pair<std::string_view, bool Rules::*>;

/// A rule that the map leaves out stays as it is in `rules`.
template <class Rules>
Rules read_rule_flags(const Node& map, std::span<const RuleFlag<Rules>> flags, const char* path,
                      Problems& problems, Rules rules) {
  std::vector<Key> keys;
  keys.reserve(flags.size());
  for (const auto& [name, member] : flags) {
    keys.push_back({name, Key::Type::boolean});
  }
  const Fields fields(map, keys, path, problems);
  for (const auto& [name, member] : flags) {
    rules.*member = fields.boolean(name).value_or(rules.*member);
  }
  return rules;
}

template <class Rules>
Node rule_flags_node(const Rules& rules, std::span<const RuleFlag<Rules>> flags) {
  Node map = Node::map();
  for (const auto& [name, member] : flags) {
    map.set(name, rules.*member);
  }
  return map;
}

}  // namespace orrery
