#pragma once

#include "orrery/plan.hpp"

namespace orrery {

/// The answer, in a sentence.
std::string frontier_answer(const sdk::PlanResult& plan);

/// All that `plan --frontier` prints.
std::string frontier_text(const sdk::PlanResult& plan);

}  // namespace orrery
