#pragma once

#include <string>

#include "base/node.hpp"

namespace orrery {

/// Indented JSON, with keys in the node's order and a final newline.
std::string to_json(const Node& node);

}  // namespace orrery
