#pragma once

#include "clock/authority.hpp"
#include "cluster/topology/topology.hpp"
#include "host/cores.hpp"

namespace orrery {

// None of these changes a result.

/// The number of workers that run that many of the topology's replicas fastest, given the cores.
std::size_t useful_workers(const Topology& topology, bool is_steered, std::int64_t replicas);
/// The same for the first host.
std::size_t useful_workers(const Topology& topology, bool is_steered);
/// As many as cores were named, or else as were asked for, or else as cores were free.
std::size_t workers_on(const Cores& cores, std::optional<std::size_t> threads,
                       const std::vector<unsigned>& named_cores);

/// The worker that an LP always runs on. The authority and the services are on worker 0.
std::size_t home_worker(LpId lp, const Membership& membership, std::size_t worker_count);

/// `is_steered` if it can be paused and joined from outside.
LeasePolicy lease_policy(const Membership& membership, std::size_t workers, bool is_steered);

/// Says so, and names the channel, if the hosts have made many round trips that each carried
/// little.
std::optional<std::string> round_trip_warning(const Membership& membership, std::uint64_t bundles,
                                              std::uint64_t messages);

}  // namespace orrery
