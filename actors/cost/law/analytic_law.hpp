#pragma once

#include "cost/backend.hpp"
#include "cost/law/step_law.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// Prices a step from the machine's spec and the model's shape alone, as rooflines.
class AnalyticLaw : public Backend {
 public:
  AnalyticLaw(const MachineSpec& machine, const ModelShape& model, const EngineSettings& settings);

  Answer price(const BatchView& batch) const override;

  const StepLaw& law() const { return law_; }

 private:
  StepLaw law_;
  std::string decline_reason_;
};

}  // namespace orrery
