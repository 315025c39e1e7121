#pragma once

#include <memory>
#include <span>

#include "cost/cost_mix.hpp"
#include "cost/ladder.hpp"
#include "cost/price_plan.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

struct PriceList;

/// Throws InputError for a batch that no engine could form.
void check_batch(const BatchView& batch, const StepLaw& law);
/// For `--on-refusal abort`: throws InputError if any source declined one of the tallied steps.
void abort_if_refused(const PricePlan& plan, const CostTally& tally);

/// The ladder of one deployment, and the plan that is compiled from it.
class CostResolver {
 public:
  /// Throws InputError, with every refusal, if no source can price this deployment's steps.
  CostResolver(const MachineSpec& machine, const ModelShape& model, const EngineSettings& settings,
               const PriceList* list = nullptr, const OwnSource& own = {});

  /// It lacks the user's own source, which cannot be sent. Each process adds that for itself.
  const std::shared_ptr<const PricePlan>& plan() const { return plan_; }
  /// Throws InputError for a batch that no engine could form.
  StepCost price(const BatchView& batch) const;
  CostMix mix(std::span<const CostTally> tallies) const;

 private:
  Ladder ladder_;
  std::shared_ptr<const PricePlan> plan_;
};

}  // namespace orrery
