#pragma once

#include "jobs/plan/plan.hpp"

namespace orrery {

/// A plan's report.html. `document` is the content of plan.json.
std::string plan_page(const Plan& plan, const Node& document);

}  // namespace orrery
