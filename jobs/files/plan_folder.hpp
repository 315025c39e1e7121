#pragma once

#include "jobs/files/out_folder.hpp"
#include "jobs/plan/plan.hpp"

namespace orrery {

/// As `plan_result`, but with no path that says where the user keeps things.
sdk::PlanResult plan_to_share(const Plan& plan, const ClusterOptions& options);

/// Writes the files of `plan --out`. `result` is from `plan_to_share`. Returns warnings.
Problems publish_plan(OutFolder& folder, const Plan& plan, const sdk::PlanResult& result,
                      const ClusterOptions& options);

}  // namespace orrery
