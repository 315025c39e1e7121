#pragma once

#include "jobs/plan/plan.hpp"

namespace orrery {

/// For a plan whose candidates have been ranked at the peak of a rate that changes. Gives the best
/// of them the cheapest fixed fleet and the cheapest that scales, and ranks those in their place.
/// `autoscales` are the user's own sections, by pool.
void size_for_whole_traffic(Plan& plan, const Node& autoscales, DistributedSearch& searcher);

/// Of a candidate that this has sized.
sdk::WholeTraffic whole_traffic_of(const Candidate& candidate);

}  // namespace orrery
