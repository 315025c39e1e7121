#pragma once

#include "cluster/cluster.hpp"
#include "cluster/control/coordinator.hpp"

namespace orrery {

// What attach and detach refuse, and what they change. `RunCommands` decides when.

/// What an attach would make of the run.
struct Addition {
  Deployment deployment;
  Roster roster;
  /// Of the new pools.
  std::vector<std::string> names;
};

/// Resolves what a guest asks to attach. Throws InputError.
Addition check_addition(ClusterState& cluster, const Node& request,
                        const std::function<void(const Problem&)>& on_warning);
/// Adds the guest to the addition's roster as a host, whose LPs join at `now`.
HostIndex place_addition(Addition& addition, Address guest, Time now);

/// Throws InputError unless the pool can leave.
ClassId check_detachable(const ClusterState& cluster, const std::string& name);
/// Has the pool leave at `now`. Throws InputError, and then changes nothing.
void detach_pool(ClusterState& cluster, const std::string& name, Time now);

}  // namespace orrery
