#pragma once

#include "cost/law/step_law.hpp"
#include "spec/engine/engine_settings.hpp"
#include "spec/model/gpu_shard.hpp"

namespace orrery {

/// What the host launches for one pass through the model, when the step has no graph.
struct Launches {
  double kernels = 0;
  /// Those that quantise the input of a product.
  double casts = 0;
};

/// Fills in what the CPU takes: for each step, for launching kernels, and in the front end; and
/// which steps have a CUDA graph. `law.draft_tokens` must be set.
void add_host_law(StepLaw& law, const MachineSpec::Host& host, const LawCoefficients& coefficients,
                  const GpuShard& shard, const EngineSettings& settings, const Launches& launches);

}  // namespace orrery
