#pragma once

#include "jobs/plan/plan_traffic.hpp"
#include "jobs/plan/search_space.hpp"

namespace orrery {

/// A written `traffic:` section, less the keys that say how much is sent and when, or when a client
/// gives up. Throws InputError if it has classes, which one number of clients cannot stand for.
Node without_own_pace(Node section);

/// How many requests or conversations each client sends in a run for the frontier. The run's start
/// and its end then take at most a few percent from the throughput.
double waves_for(const RequestMix& mix, bool is_split);

/// The most clients that the traffic has enough requests for.
std::int64_t most_clients_for(const PlanTraffic& traffic);

/// What makes this topology's traffic a closed loop of so many clients.
Choice closed_loop(const Node& topology, const PlanTraffic& traffic, std::int64_t clients,
                   bool is_split);

}  // namespace orrery
