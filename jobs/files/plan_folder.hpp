#pragma once

#include "jobs/files/out_folder.hpp"
#include "jobs/plan/plan.hpp"

namespace orrery {

/// The content of plan.json, as it may be shared.
Node plan_to_share(const Plan& plan, const ClusterOptions& options);

/// Writes the files of `plan --out`. `document` is from `plan_to_share`. Returns warnings.
Problems publish_plan(OutFolder& folder, const Plan& plan, const Node& document,
                      const ClusterOptions& options);

}  // namespace orrery
