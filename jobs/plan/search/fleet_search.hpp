#pragma once

#include "jobs/plan/search/trial.hpp"

namespace orrery {

/// `order`, which `serves`, with each pool in turn made as small as still serves.
TrialOrder with_fewest_replicas(TrialOrder order, const SearchTerms& terms,
                                const std::function<bool(const TrialOrder&)>& serves);

/// The fewest replicas with which the whole traffic meets the SLO. If `most_scale` is 1, the
/// hint's.
Finding find_fixed_fleet(const SearchTerms& terms, const RunTrial& run);

/// For each pool in turn, the highest `target_outstanding`, to about 9%, with which the whole
/// traffic meets the SLO. The hint has the pools' bounds, and a guess at that.
Finding find_scaling_fleet(const SearchTerms& terms, const RunTrial& run);

}  // namespace orrery
