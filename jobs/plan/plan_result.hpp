#pragma once

#include "jobs/plan/plan.hpp"
#include "orrery/plan.hpp"

namespace orrery {

/// The same on any threads and hosts. It has no answer, warnings or text yet.
/// Its commands name `checkpoint` or, without one, the variable MODEL.
sdk::PlanResult plan_result(const Plan& plan, const ClusterOptions& options,
                            const std::optional<std::string>& checkpoint);

/// Its `winner`, for a plan that has one.
sdk::Winner winner_of(const Plan& plan, const ClusterOptions& options,
                      const std::optional<std::string>& checkpoint);

/// The absolute path of the folder of the winner's weights, if the model was given by one.
std::optional<std::string> winner_checkpoint(const Plan& plan);

/// The winner at its highest load, in the run that showed it. Every default is filled in, and what
/// does not ship with Orrery is written out. The plan must have a winner.
Node winner_topology(const Plan& plan);

}  // namespace orrery
