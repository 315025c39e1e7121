#include "jobs/plan/search/fleet_search.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include "jobs/plan/search/edge.hpp"

namespace orrery {
namespace {

/// The first to be cut back can use up the SLO's allowance, so that is the one with the most GPUs.
std::vector<std::size_t> largest_pools_first(const TrialOrder& order, const SearchTerms& terms) {
  std::vector<std::size_t> pools(terms.pools.size());
  std::iota(pools.begin(), pools.end(), 0);
  std::ranges::stable_sort(pools, std::greater(), [&](std::size_t pool) {
    return order.replicas_of(pool, terms) * terms.pools[pool].gpus_per_replica;
  });
  return pools;
}

/// Round numbers, with eight steps to each doubling from 1 at step 0.
double outstanding_at(std::int64_t step) {
  return std::ldexp(static_cast<double>(8 + (step & 7)), static_cast<int>(step >> 3) - 3);
}

/// Runs each order once.
class FleetTrials {
 public:
  explicit FleetTrials(const RunTrial& run) : run_(run) {}

  bool serves(const TrialOrder& order) {
    const auto known = trials_.find(order);
    return (known != trials_.end() ? known->second : trials_[order] = run_(order)).meets_slo;
  }
  Finding finding_at(const TrialOrder& order) { return {serves(order), order, trials_.at(order)}; }

 private:
  const RunTrial& run_;
  std::map<TrialOrder, Trial> trials_;
};

}  // namespace

TrialOrder with_fewest_replicas(TrialOrder order, const SearchTerms& terms,
                                const std::function<bool(const TrialOrder&)>& serves) {
  const TrialOrder given = order;
  const auto with_cut = [&](std::size_t pool, std::int64_t cut) {
    TrialOrder smaller = order;
    for (std::size_t each = smaller.pools.size(); cut > 0 && each < terms.pools.size(); ++each) {
      smaller.pools.push_back({given.replicas_of(each, terms)});
    }
    if (cut > 0) {
      smaller.pools[pool].replicas -= cut;
    }
    return smaller;
  };
  for (const std::size_t pool : largest_pools_first(order, terms)) {
    const std::int64_t replicas = order.replicas_of(pool, terms);
    const Edge edge{0, replicas - 1, replicas,
                    [&](std::int64_t cut) { return cut == 0 || serves(with_cut(pool, cut)); }};
    order = with_cut(pool, edge.find(0, 1 + replicas / 16));
  }
  return order;
}

Finding find_fixed_fleet(const SearchTerms& terms, const RunTrial& run) {
  constexpr int most_enlargements = 4;
  FleetTrials trials(run);
  TrialOrder order = terms.hint.value();
  if (terms.most_scale == 1) {
    return trials.finding_at(order);
  }
  for (int step = 0; step < most_enlargements && !trials.serves(order); ++step) {
    for (PoolSize& pool : order.pools) {
      pool.replicas += 1 + pool.replicas / 4;
    }
  }
  const auto serves = [&](const TrialOrder& size) { return trials.serves(size); };
  return trials.finding_at(terms.sizes_pools_apart && serves(order)
                               ? with_fewest_replicas(order, terms, serves)
                               : order);
}

Finding find_scaling_fleet(const SearchTerms& terms, const RunTrial& run) {
  constexpr std::int64_t lowest_target_step = -24;
  constexpr std::int64_t highest_target_step = 128;
  FleetTrials trials(run);
  const TrialOrder& hint = terms.hint.value();
  TrialOrder order = hint;
  for (PoolSize& pool : order.pools) {
    pool.target_outstanding = 0;
  }
  for (const std::size_t pool : largest_pools_first(order, terms)) {
    const auto at = [&](std::int64_t step) {
      TrialOrder scaling = order;
      scaling.pools[pool].target_outstanding = outstanding_at(step);
      return scaling;
    };
    std::int64_t guess = lowest_target_step;
    while (guess < highest_target_step &&
           outstanding_at(guess + 1) <= hint.pools[pool].target_outstanding) {
      ++guess;
    }
    // At an eighth of the guess, a pool is as large as it can be for nearly all the time.
    const Edge edge{std::max(lowest_target_step, guess - 24),
                    std::min(highest_target_step, guess + 24), 8,
                    [&](std::int64_t step) { return trials.serves(at(step)); }};
    const TrialOrder best = at(edge.find(guess, 4));
    if (trials.serves(best) || terms.pools.size() == 1) {
      order = best;
    }
  }
  return trials.finding_at(order);
}

}  // namespace orrery
