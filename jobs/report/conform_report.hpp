#pragma once

#include "base/node.hpp"
#include "orrery/conform.hpp"

namespace orrery {

std::string conform_text(const sdk::ConformResult& result);
Node to_node(const sdk::ConformResult& result);

}  // namespace orrery
