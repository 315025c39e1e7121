#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lp/message.hpp"

namespace orrery {

/// How a pool grows and shrinks.
struct Autoscale {
  std::int64_t first_replicas = 1;
  std::int64_t min_replicas = 1;
  std::int64_t max_replicas = 1;
  /// Requests for each replica.
  double target_outstanding = 1;
  Time startup_delay;
  Time period = Time::from_seconds(15);
  Time scale_down_delay = Time::from_seconds(300);
};

/// A time for which a replica is lost.
struct Outage {
  /// The replica's number in its pool.
  std::int64_t member = 0;
  Time at;
  Time returns_at = Time::infinity();
  bool retries = true;
};

/// A time for which a replica's steps take longer.
struct Slowdown {
  std::int64_t member = 0;
  /// Absent for all of them.
  std::optional<std::size_t> rank;
  Time at;
  Time returns_at = Time::infinity();
  double factor = 1;
};

/// What befalls a pool's replicas while it is in the run.
struct Lifecycle {
  std::optional<Autoscale> autoscale;
  /// By member, and then by time.
  std::vector<Outage> outages;
  /// By time. The router knows nothing of them.
  std::vector<Slowdown> slowdowns;

  /// Whether the router has nothing to do for it.
  bool empty() const { return !autoscale && outages.empty(); }
};

/// How a replica would answer a request that it can never serve.
struct RejectionRule {
  /// Why, if it cannot.
  std::function<std::optional<Outcome>(const Request&)> outcome_of;
  /// From the router to the replica, and from there to the client.
  Time relay;
  /// From the replica to the router, if that hears of its load.
  std::optional<Time> signal_delay;
};

/// What the router must know of a pool.
struct PoolProfile {
  /// Whether it takes handoffs from prefill replicas, in place of requests.
  bool only_decodes = false;
  Lifecycle lifecycle;
  /// Pools of the same number serve the same model.
  std::size_t model = 0;
  /// Into how many ranks the router divides a replica, to pick among them. Zero if it does not.
  std::uint16_t ranks = 0;
  std::int64_t adapter_slots = 0;
  /// Only of a pool whose requests come a head start late.
  std::optional<RejectionRule> rejects;
};

/// By name. A pool is added before the run or while it is paused, so never while the router reads.
using PoolProfiles = std::map<std::string, PoolProfile>;

}  // namespace orrery
