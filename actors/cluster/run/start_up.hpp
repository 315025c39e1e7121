#pragma once

#include "cluster/control/assignment.hpp"
#include "cluster/control/coordinator.hpp"

namespace orrery {

// What each host of a run starts with.

/// The authority, and then the LPs of the first host.
std::vector<PlacedActor> first_host_actors(const ClusterState& cluster, const RunOptions& options);

/// Gives another host its LPs. The last three are the cluster's own or, for a guest that is being
/// attached, what they are about to be.
Control assign_message(const ClusterState& cluster, const LpOptions& options, HostIndex host,
                       const Membership& membership, const Deployment& deployment,
                       const Roster& roster);
/// Takes the body of that host's `ready`, which says where it has put each LP.
void note_placements(ClusterState& cluster, HostIndex host, const Membership& membership,
                     const Node& placements);

/// "host b (main-0, main-1)".
std::string describe_hosts(const std::set<HostIndex>& hosts, const Membership& membership);

}  // namespace orrery
