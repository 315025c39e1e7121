#include "jobs/plan/candidate.hpp"

#include <fmt/format.h>

namespace orrery {
namespace {

std::int64_t gpus_in_pool(const Candidate& candidate, std::size_t pool) {
  const TrialOrder order = candidate.finding ? candidate.finding->order : TrialOrder();
  return candidate.pools[pool].gpus_per_replica * order.replicas_of(pool, candidate.search.terms);
}

}  // namespace

std::string Candidate::machine() const {
  std::set<std::string> names;
  for (const CandidatePool& pool : pools) {
    names.insert(pool.machine);
  }
  return fmt::format("{}", fmt::join(names, " + "));
}

std::int64_t Candidate::gpus() const {
  std::int64_t sum = 0;
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    sum += gpus_in_pool(*this, pool);
  }
  return sum;
}

std::optional<double> Candidate::cost_per_hour() const {
  std::optional<double> sum;
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    if (const std::optional<double>& price = pools[pool].price_per_gpu_hour) {
      sum = sum.value_or(0) + *price * static_cast<double>(gpus_in_pool(*this, pool));
    }
  }
  return sum;
}

std::optional<Exclusion> exclusion_for_size(const Candidate& candidate, const PlanGoal& goal) {
  if (!goal.max_gpus || candidate.gpus() <= *goal.max_gpus) {
    return std::nullopt;
  }
  return Exclusion{"too_many_gpus",
                   fmt::format("it takes more than the {} GPUs of --max-gpus; it needs {}",
                               *goal.max_gpus, candidate.gpus())};
}

}  // namespace orrery
