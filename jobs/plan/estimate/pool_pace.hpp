#pragma once

#include "cluster/deployment.hpp"
#include "jobs/plan/estimate/request_mix.hpp"

namespace orrery {

/// How fast one replica serves the mean request, from the prices of a few steps. It takes batches
/// to be full and even, so a simulation is seldom faster.
struct PoolPace {
  struct Sample {
    double requests = 0;
    double tpot_s = 0;
  };

  PoolRole role = PoolRole::both;
  std::int64_t gpus = 1;
  /// How many prompts it can compute side by side.
  std::int64_t ranks = 1;
  /// A prompt's time with no other about, and the most prompts a second.
  double lone_prefill_s = 0;
  double prompts_per_s = 0;
  /// From one request up to the most that it can decode at once. Without a role, a request is also
  /// held up by the others' prompts.
  std::vector<Sample> samples;

  double most_requests() const { return samples.back().requests; }
  double tpot_s(double requests) const;
};

/// The pool must fit, and have a price plan.
PoolPace pace_of(const Pool& pool, const ModelShape& model, const RequestMix& mix);

/// 1 to 8, and then four steps to each doubling: 10, 12, 14, 16, 20 and so on.
std::int64_t next_round_count(std::int64_t count);

}  // namespace orrery
