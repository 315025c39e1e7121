#pragma once

#include "cluster/cluster.hpp"
#include "cluster/control/control.hpp"

namespace orrery {

// What a run and a plan check before they start any node.

/// Adds a problem for each host that the options do not let start. No host may be launched unless
/// there is none.
void check_host_starts(const Hosts& hosts, const ClusterOptions& options, Problems& problems);

/// The whole of what a host with a `start` command would run, for a person to judge.
std::string start_command_text(const HostTopology& host);

Problem nodes_beside_hosts();

}  // namespace orrery
