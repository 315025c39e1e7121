#pragma once

#include <optional>
#include <string>

#include "base/node.hpp"

namespace orrery {

/// The answer, in a sentence. `plan` is the content of plan.json.
std::string plan_answer(const Node& plan);

/// All that `plan` prints.
std::string plan_text(const Node& plan);

/// A shell script that starts one replica of the winner. Of several pools, it takes one's name.
/// `winner` is as in plan.json. `checkpoint` is the path in its commands, if they have one, and
/// starts at the script's folder.
std::string serve_script(const Node& winner, const std::optional<std::string>& checkpoint = {});

}  // namespace orrery
