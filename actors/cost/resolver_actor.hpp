#pragma once

#include <memory>
#include <span>

#include "base/node.hpp"
#include "cost/cost_mix.hpp"
#include "cost/price_plan.hpp"
#include "cost/step_cost.hpp"
#include "schema/actor.hpp"

namespace orrery {

class CostResolver;

/// The cost resolver of one deployment. It replies to every frame, with an error if need be.
/// `price_list` is null for none.
std::unique_ptr<Actor> make_resolver_actor(Node machine, Node model, Node engine_settings,
                                           Node price_list = {}, OwnSource own = {});
std::unique_ptr<Actor> make_resolver_actor(std::unique_ptr<CostResolver> resolver);

// Each of these asks a resolver. They throw InputError for bad input or when no source answers,
// and std::runtime_error for any other failure of the resolver.

/// The plan with which this deployment's engines price their steps.
std::shared_ptr<const PricePlan> fetch_plan(const Ask& ask, const OwnSource& own = {});

/// One step, by term and provenance.
StepCost price_step(const Ask& ask, const BatchView& batch);

/// The mix of steps that were priced with this resolver's plan. Give tallies in a fixed order.
CostMix gather_mix(const Ask& ask, std::span<const CostTally> tallies);

}  // namespace orrery
