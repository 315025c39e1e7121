#include "jobs/plan/estimate/fleet_estimate.hpp"

#include <algorithm>
#include <cmath>

namespace orrery {
namespace {

/// The greatest value up to `high` at which `holds`, which it does up to some point.
template <class Holds>
double greatest_where(double high, const Holds& holds) {
  constexpr int halvings = 20;
  if (holds(high)) {
    return high;
  }
  double low = 0;
  for (int step = 0; step < halvings; ++step) {
    const double middle = (low + high) / 2;
    (holds(middle) ? low : high) = middle;
  }
  return std::max(low, high / 2);
}

/// A fleet in steady state, by Little's law, as a function of a replica's decoding requests.
class SteadyFleet {
 public:
  SteadyFleet(std::span<const PacedPool> pools, const RequestMix& mix) : pools_(pools), mix_(mix) {
    for (const auto& [pace, replicas] : pools) {
      gpus += static_cast<double>(pace->gpus * replicas);
      is_split = is_split || pace->role == PoolRole::prefill;
      if (pace->role != PoolRole::decode) {
        prompts_per_s += pace->prompts_per_s * static_cast<double>(replicas);
        ttft_s_ = std::max(ttft_s_, pace->lone_prefill_s);
      }
      if (pace->role != PoolRole::prefill) {
        decoders += replicas;
        most_batch = std::max(most_batch, pace->most_requests());
      }
    }
    most_batch =
        greatest_where(most_batch, [&](double batch) { return rate(batch) <= prompts_per_s; });
  }

  double rate(double batch) const {
    double sum = 0;
    for (const auto& [pace, replicas] : pools_) {
      if (pace->role != PoolRole::prefill) {
        sum += static_cast<double>(replicas) * batch / (mix_.output_tokens * pace->tpot_s(batch));
      }
    }
    return sum;
  }
  double decoding(double batch) const { return batch * static_cast<double>(decoders); }
  double clients(double batch) const {
    return decoding(batch) + rate(batch) * (ttft_s_ + mix_.think_s);
  }

  double gpus = 0;
  bool is_split = false;
  std::int64_t decoders = 0;
  double prompts_per_s = 0;
  double most_batch = 0;

 private:
  std::span<const PacedPool> pools_;
  const RequestMix& mix_;
  double ttft_s_ = 0;
};

}  // namespace

std::vector<LoadEstimate> estimate_closed_loop(std::span<const PacedPool> pools,
                                               const RequestMix& mix, double waves) {
  const SteadyFleet fleet(pools, mix);
  // It takes a queue to keep every step of a prefill pool full.
  const double most_pressure = fleet.is_split ? 1.25 : 1;
  const double busy_clients = fleet.clients(fleet.most_batch);
  std::vector<LoadEstimate> loads;
  for (std::int64_t each = 1; loads.empty() || loads.back().pressure < most_pressure;
       each = next_round_count(each)) {
    const auto clients = static_cast<double>(each * fleet.decoders);
    const double batch = greatest_where(
        fleet.most_batch, [&](double tried) { return fleet.clients(tried) <= clients; });
    const double rate = fleet.rate(batch);
    const double answer_s = fleet.decoding(batch) / rate;
    // One of two pools is idle while the other begins, or ends.
    const double idle_s = fleet.is_split ? std::min(answer_s, clients / fleet.prompts_per_s) : 0;
    const double requests = waves * clients * mix.requests_per_conversation;
    loads.push_back({each * fleet.decoders, batch, clients / busy_clients,
                     mix.output_tokens / answer_s,
                     requests * mix.output_tokens / (requests / rate + idle_s) / fleet.gpus});
  }
  return loads;
}

double estimate_rate_within(const Slo& slo, const PoolPace& pace, const RequestMix& mix) {
  const auto bound_s = [](const std::optional<Time>& bound) {
    return bound ? bound->seconds() : max_simulated_time.seconds();
  };
  if (pace.role == PoolRole::decode) {
    const double tpot_s = std::min(bound_s(slo.tpot), bound_s(slo.e2el) / mix.output_tokens);
    const double peak = greatest_where(pace.most_requests(),
                                       [&](double batch) { return pace.tpot_s(batch) <= tpot_s; });
    // Arrivals at random make a batch scatter by the root of its mean.
    const double mean = peak * peak / (peak + std::sqrt(peak));
    return pace.tpot_s(1) > tpot_s ? 0 : mean / (mix.output_tokens * pace.tpot_s(mean));
  }
  const double wait_s = std::min(bound_s(slo.ttft), bound_s(slo.e2el)) - pace.lone_prefill_s;
  // Near capacity, a queue with a steady server has exponential waits. About one in ten is over
  // 2.3 times their mean, which is 1 / (2 x (capacity - rate)).
  const double turn_s = pace.ranks > 1 ? pace.lone_prefill_s : 0;
  return wait_s <= 0 ? 0
                     : pace.prompts_per_s * wait_s / (wait_s + turn_s + 1.15 / pace.prompts_per_s);
}

}  // namespace orrery
