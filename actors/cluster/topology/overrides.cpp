#include "cluster/topology/overrides.hpp"

#include <algorithm>
#include <span>

#include "base/document.hpp"
#include "base/fields.hpp"

namespace orrery {
namespace {

/// The entry of exactly that key or, failing that, of its spelling with dashes or underscores.
const Node* find_entry(const Node& map, const std::string& key) {
  const auto alike = std::ranges::find(map.children(), normal_key(key),
                                       [](const Node& entry) { return normal_key(entry.key()); });
  return map.find(key) != nullptr || alike == map.children().end() ? map.find(key) : &*alike;
}

Node with_value(Node map, std::span<const std::string> path, const Node& value) {
  if (path.empty()) {
    return value;
  }
  if (map.is_null()) {
    map = Node::map().locate(value.where());
  }
  if (!map.is_map()) {
    throw InputError(
        value.where(),
        "there is no key " + in_quotes(path.front()) + " to set: what holds it is not a map",
        "Set the whole value instead.");
  }
  const Node* entry = find_entry(map, path.front());
  const std::string key = entry != nullptr ? entry->key() : path.front();
  if (path.size() == 1 && value.is_null() && entry != nullptr) {
    return map.erase(key);
  }
  return map.set(key, with_value(entry != nullptr ? *entry : Node(), path.subspan(1), value));
}

/// A shell splits words at spaces, so people leave out those that YAML needs: `{min:1,max:9}`.
std::string with_spaces_after_colons(const std::string& text) {
  if (!text.starts_with('{') || text.find(": ") != std::string::npos) {
    return text;
  }
  std::string spaced;
  char quote = 0;
  for (const char letter : text) {
    if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    }
    spaced += letter == ':' && quote == 0 ? ": " : std::string(1, letter);
  }
  return spaced;
}

}  // namespace

Node relocated(const Node& node, const Location& where) {
  Node copy = node;
  if (!node.children().empty()) {
    copy = node.is_map() ? Node::map() : Node::list();
    for (const Node& child : node.children()) {
      copy.append(relocated(child, where), child.key());
    }
  }
  return copy.locate(where);
}

Node parse_flag_value(const std::string& text, const std::string& flag) {
  const bool is_yaml = text == "null" || text.find_first_of("{[\"'") == 0;
  return relocated(
      is_yaml ? parse_document(with_spaces_after_colons(text), flag) : Node::plain(text), {flag});
}

void override_key(Node& topology, const std::vector<std::string>& path, const Node& value) {
  topology = with_value(topology, path, value);
}

void apply_assignment(Node& topology, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string dotted = assignment.substr(0, equals);
  const std::string flag = "--set " + dotted;
  std::vector<std::string> path(1);
  for (const char letter : dotted) {
    if (letter == '.') {
      path.emplace_back();
    } else {
      path.back() += letter;
    }
  }
  if (equals == std::string::npos || std::ranges::count(path, "") > 0 ||
      std::ssize(path) > max_document_depth) {
    throw InputError({"--set"}, in_quotes(assignment) + " is not a dotted key and a value",
                     "Write it like --set engines.main.replicas=8.");
  }
  if (path.size() > 1 && path[0] == "engines" &&
      (topology.find("engines") == nullptr || topology.at("engines").is_null())) {
    override_key(topology, {"engines", "main"}, Node::map().locate({flag}));
  }
  // A misspelt pool must not become one more pool.
  const Node* pools = topology.find("engines");
  if (path.size() > 2 && path[0] == "engines" && pools != nullptr && pools->is_map() &&
      find_entry(*pools, path[1]) == nullptr) {
    throw InputError({flag}, "there is no pool " + in_quotes(path[1]),
                     suggest(path[1], pool_names(topology)) +
                         " To add a pool, set it whole: --set 'engines.NAME={replicas: 2}'.");
  }
  override_key(topology, path, parse_flag_value(assignment.substr(equals + 1), flag));
}

std::vector<std::string> pool_names(const Node& topology) {
  const Node* pools = topology.find("engines");
  if (pools == nullptr || !pools->is_map()) {
    return {"main"};
  }
  std::vector<std::string> names;
  for (const Node& pool : pools->children()) {
    names.push_back(pool.key());
  }
  return names;
}

}  // namespace orrery
