#pragma once

#include "jobs/plan/search/trial.hpp"

namespace orrery {

/// The highest load, to about 1%, at which the traffic as written meets the SLO, and so does a run
/// that is long enough to show that the cluster keeps up. It depends on nothing but the trials.
Finding find_highest_load(const SearchTerms& terms, const RunTrial& run);

/// Loads are tried on a grid with this many steps to a factor of ten.
constexpr int load_steps_per_decade = 200;

}  // namespace orrery
