#pragma once

#include <span>

#include "cluster/cluster.hpp"

namespace orrery {

/// Adds the LPs' reports up, pools in order of name. An LP with no report adds nothing.
RunResult gather_result(const ClockNews& end, std::span<const Report> reports,
                        ClusterState& cluster, const Ask& authority);

/// A lost message looks exactly like a finish, so the requests are counted. If one is missing, the
/// authority is asked for its table and InvariantError is thrown.
void check_every_request_ended(const TrafficReport& traffic, const ResultsReport& results,
                               const Ask& authority);

}  // namespace orrery
