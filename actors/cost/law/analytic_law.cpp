#include "cost/law/analytic_law.hpp"

#include "cost/law/deployment_law.hpp"

namespace orrery {

AnalyticLaw::AnalyticLaw(const MachineSpec& machine, const ModelShape& model,
                         const EngineSettings& settings)
    : law_(deployment_law(machine, LawCoefficients{}, model, settings)),
      decline_reason_(unsupported_dtype_reason(settings)) {}

Answer AnalyticLaw::price(const BatchView& batch) const {
  if (!decline_reason_.empty()) {
    return Decline{decline_reason_};
  }
  return explain_step(law_, batch, {Species::analytical, "roofline"});
}

}  // namespace orrery
