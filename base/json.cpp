#include "base/json.hpp"

#include <nlohmann/json.hpp>

namespace orrery {
namespace {

using Json = nlohmann::ordered_json;

Json convert(const Node& node) {
  if (node.is_null()) {
    return nullptr;
  }
  if (node.is_scalar()) {
    Json literal =
        node.kind() == Node::Kind::plain ? Json::parse(node.text(), nullptr, false) : Json(nullptr);
    return literal.is_number() || literal.is_boolean() ? literal : Json(node.text());
  }
  Json json = node.is_map() ? Json::object() : Json::array();
  for (const Node& child : node.children()) {
    if (node.is_map()) {
      json[child.key()] = convert(child);
    } else {
      json.push_back(convert(child));
    }
  }
  return json;
}

}  // namespace

std::string to_json(const Node& node) {
  return convert(node).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string json_string(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace orrery
