#pragma once

#include <string>

#include "base/node.hpp"

namespace orrery {

/// A topology's pools as people say them: `2 × prefill DP8 + 1 × decode DP32, MTP 2`.
std::string layout_name(const Node& topology);

/// Whether that name tells the value of this pool key.
bool is_told_by_layout_name(std::string_view key);

}  // namespace orrery
