#pragma once

#include "orrery/plan.hpp"

namespace orrery {

/// The answer, in a sentence.
std::string plan_answer(const sdk::PlanResult& plan);

/// All that `plan` prints.
std::string plan_text(const sdk::PlanResult& plan);

/// A shell script that starts one replica of the winner. Of several pools, it takes one's name.
/// `checkpoint` is the path in its commands, if they have one, and starts at the script's folder.
std::string serve_script(const sdk::Winner& winner,
                         const std::optional<std::string>& checkpoint = {});

}  // namespace orrery
