#pragma once

#include "cost/backend.hpp"
#include "cost/law/step_law.hpp"
#include "spec/engine/engine_settings.hpp"
#include "spec/machine/law_fields.hpp"

namespace orrery {

/// Sums the kernels that one GPU of the deployment runs in a step.
StepLaw deployment_law(const MachineSpec& machine, const LawCoefficients& coefficients,
                       const ModelShape& model, const EngineSettings& settings);

/// A step's terms under a law, all of one provenance; or why the law cannot give them.
Answer explain_step(const StepLaw& law, const BatchView& batch, const Provenance& provenance);

/// Why no law can price this deployment; or else empty.
std::string unsupported_dtype_reason(const EngineSettings& settings);

}  // namespace orrery
