#include "cost/law/fitted_law.hpp"

#include "cost/law/deployment_law.hpp"
#include "spec/stack/stack.hpp"

namespace orrery {

FittedLaw::FittedLaw(const MachineSpec& machine, const ModelShape& model,
                     const EngineSettings& settings)
    : decline_reason_("no law is fitted for " + machine.name) {
  if (machine.fitted_law) {
    const MachineSpec driven = under_stack(machine, settings);
    law_ = deployment_law(driven, driven.fitted_law.value_or(LawCoefficients{}), model, settings);
    decline_reason_ = unsupported_dtype_reason(settings);
  }
}

Provenance FittedLaw::within_range() {
  return {Species::fitted, "kernel and host laws"};
}

Provenance FittedLaw::outside_range() {
  return {Species::extrapolated, "outside the fitted range"};
}

Answer FittedLaw::price(const BatchView& batch) const {
  if (!decline_reason_.empty()) {
    return Decline{decline_reason_};
  }
  return explain_step(law_, batch, law_.range.covers(batch) ? within_range() : outside_range());
}

}  // namespace orrery
