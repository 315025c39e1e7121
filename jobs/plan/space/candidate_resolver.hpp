#pragma once

#include <span>

#include "jobs/plan/candidate.hpp"

namespace orrery {

struct ResolveTerms {
  /// Whether a pool gets a shorter `max_model_len`, where only the model's own does not fit.
  bool may_shorten_context = false;
  bool wants_paces = false;
};

/// Works each candidate out as a run would, on all threads, and rules it out if a run would refuse
/// it. Returns their warnings. Throws InputError if one has no price, and CancelledError.
Problems resolve_candidates(std::span<Candidate> candidates, const ResolveTerms& terms,
                            const PlanGoal& goal, const ClusterOptions& options,
                            const PlanWatch& watch);

/// Adds those that are not there yet.
void add_new_problems(Problems& known, const Problems& more);

}  // namespace orrery
