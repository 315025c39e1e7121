#pragma once

#include <string>

#include "spec/engine/engine_settings.hpp"

// Kernel tables time bare kernels. What an engine makes of them depends on its choice of kernels,
// on what it fuses and overlaps, and on its own host code. That is its software stack.

namespace orrery {

/// The machine as this pool's engine drives it: each of its `bare_fields` is multiplied by the
/// ratios of configs/stacks.yaml that apply to the pool. The result has no bare field left.
MachineSpec under_stack(MachineSpec machine, const EngineSettings& settings);

/// What the layers of configs/stacks.yaml may ask about a pool.
Node stack_facts(const MachineSpec& machine, const EngineSettings& settings);

}  // namespace orrery
