#pragma once

#include "jobs/plan/plan.hpp"

namespace orrery {

/// Gives the plan each machine's frontier over the space's layouts, and the layouts that cannot
/// run. If it is interrupted, that of the points which were simulated.
void draw_frontier(Plan& plan, PlanSpace& space, DistributedSearch& searcher);

/// A simulated point's figures.
FrontPoint front_point_of(const Candidate& point);

}  // namespace orrery
