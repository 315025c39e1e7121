#pragma once

#include <vector>

#include "cluster/cluster.hpp"

namespace orrery {

/// Adds the LPs' reports up, pools in order of name. An LP with no report adds nothing.
RunResult gather_result(const ClockNews& end, std::vector<Report> reports, ClusterState& cluster,
                        const Ask& authority);

/// To the clock, a run that has lost a message looks like one that has finished, so the requests
/// are counted. If one is missing, throws InvariantError with the authority's LP table.
void check_every_request_ended(const TrafficReport& traffic, const ResultsReport& results,
                               const Ask& authority);

}  // namespace orrery
