#pragma once

#include <map>

#include "cluster/cluster.hpp"
#include "cluster/control/control.hpp"
#include "cluster/topology/hosts.hpp"
#include "host/child_process.hpp"
#include "host/credentials.hpp"

namespace orrery {

// What a run and a plan have in common in bringing their nodes up.

/// Adds a problem for each host that the options do not let start. No host may be launched unless
/// there is none.
void check_host_starts(const Hosts& hosts, const ClusterOptions& options, Problems& problems);

/// The whole of what a host with a `start` command would run, for a person to judge.
std::string start_command_text(const HostTopology& host);

/// Starts a host that is not manual as `nodes[index]`, and hands it the ticket. Throws InputError.
void launch_node(const HostTopology& host, const std::string& node_program, Ticket ticket,
                 std::uint32_t index, std::map<std::uint32_t, ChildProcess>& nodes);

std::string manual_start_news(const HostTopology& host, const std::string& control_file);
Problem nodes_beside_hosts();

/// Why the sender is turned away, if it is another version or build of Orrery.
std::optional<Problem> version_refusal(const Control& message);

}  // namespace orrery
