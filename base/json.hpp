#pragma once

#include <string>

#include "base/node.hpp"

namespace orrery {

/// Indented JSON, with keys in the node's order and a final newline.
std::string to_json(const Node& node);

/// The text as a JSON string, in its quotes. Bytes that are not UTF-8 are replaced.
std::string json_string(const std::string& text);

}  // namespace orrery
