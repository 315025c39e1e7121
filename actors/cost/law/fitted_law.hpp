#pragma once

#include "cost/backend.hpp"
#include "cost/law/step_law.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// Prices a step with the machine's `fitted_law:` section: as `fitted` within its range, and as
/// `extrapolated` outside. It declines every step of a machine that has no such section.
class FittedLaw : public Backend {
 public:
  FittedLaw(const MachineSpec& machine, const ModelShape& model, const EngineSettings& settings);

  Answer price(const BatchView& batch) const override;

  /// All zeros if it declines every step.
  const StepLaw& law() const { return law_; }

  /// What it says of a step, before the ladder has stamped it.
  static Provenance within_range();
  static Provenance outside_range();

 private:
  StepLaw law_;
  std::string decline_reason_;
};

}  // namespace orrery
