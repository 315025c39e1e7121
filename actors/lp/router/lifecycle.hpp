#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clock/time.hpp"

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

/// What befalls a pool's replicas while it is in the run.
struct Lifecycle {
  std::optional<Autoscale> autoscale;
  /// By member, and then by time.
  std::vector<Outage> outages;

  bool empty() const { return !autoscale && outages.empty(); }
};

/// What the router must know of a pool.
struct PoolProfile {
  /// Whether it takes handoffs from prefill replicas, in place of requests.
  bool only_decodes = false;
  Lifecycle lifecycle;
};

/// By name. A pool is added before the run or while it is paused, so never while the router reads.
using PoolProfiles = std::map<std::string, PoolProfile>;

}  // namespace orrery
