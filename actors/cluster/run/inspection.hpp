#pragma once

#include "cluster/cluster.hpp"

namespace orrery {

// The answers to `orrery inspect`.

/// The answer when no actor is named.
Node describe_lps(const ClusterState& cluster, const std::vector<LpStatus>& table,
                  std::optional<Time> paused_at);

/// The LPs whose states are needed to describe the actor. Throws InputError if there is none of
/// that name.
std::vector<LpId> lps_to_inspect(const ClusterState& cluster, const std::string& name);
/// `inspections` are those LPs' states, in the same order.
Node describe_actor(ClusterState& cluster, const std::string& name,
                    const std::vector<LpStatus>& table, const std::vector<Inspection>& inspections);

}  // namespace orrery
