#pragma once

#include <functional>
#include <memory>
#include <span>

#include "cost/cost_mix.hpp"
#include "cost/price_plan.hpp"
#include "cost/step_cost.hpp"
#include "schema/actor.hpp"

namespace orrery {

class CostResolver;

using MakeResolver = std::function<std::unique_ptr<CostResolver>()>;

/// The cost resolver of one deployment. It replies to every frame, with an error if need be.
/// It calls `make` when it is first asked, so that a refusal reaches whoever asked.
std::unique_ptr<Actor> make_resolver_actor(MakeResolver make);

// Each of these asks a resolver. They throw InputError for bad input or when no source answers,
// and std::runtime_error for any other failure of the resolver.

/// The plan with which this deployment's engines price their steps.
std::shared_ptr<const PricePlan> fetch_plan(const Ask& ask, const OwnSource& own = {});

/// One step, by term and provenance.
StepCost price_step(const Ask& ask, const BatchView& batch);

/// The mix of steps that were priced with this resolver's plan. Give tallies in a fixed order.
CostMix gather_mix(const Ask& ask, std::span<const CostTally> tallies);

}  // namespace orrery
