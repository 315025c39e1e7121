#pragma once

#include <span>

#include "jobs/plan/estimate/pool_pace.hpp"
#include "lp/results/results_lp.hpp"

namespace orrery {

// Estimates only decide what is worth simulating. None is ever shown.

struct PacedPool {
  const PoolPace* pace = nullptr;
  std::int64_t replicas = 1;
};

/// A closed loop at one concurrency.
struct LoadEstimate {
  std::int64_t concurrency = 0;
  /// The requests that one replica is decoding.
  double batch = 0;
  /// The concurrency over the least that keeps the layout fully busy.
  double pressure = 0;
  double tokens_per_s_per_user = 0;
  double output_throughput_per_gpu = 0;
};

/// At round numbers of clients for each replica that decodes, from one until more would only wait.
/// Each client sends `waves` requests or conversations.
std::vector<LoadEstimate> estimate_closed_loop(std::span<const PacedPool> pools,
                                               const RequestMix& mix, double waves);

/// The requests a second that one replica of a prefill or decode pool can take within the SLO.
double estimate_rate_within(const Slo& slo, const PoolPace& pace, const RequestMix& mix);

}  // namespace orrery
