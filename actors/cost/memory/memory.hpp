#pragma once

#include <cstdint>
#include <optional>

#include "cost/memory/kv_layout.hpp"
#include "orrery/summary_parts.hpp"
#include "spec/engine/startup_rules.hpp"

namespace orrery {

using sdk::MemoryPlan;

MemoryPlan plan_memory(const MachineSpec& machine, const ModelShape& model,
                       const EngineSettings& settings);

/// What the engine needs to know of the plan.
KvLayout kv_layout(const ModelShape& model, const EngineSettings& settings, const MemoryPlan& plan);

/// The `memory.POOL` object of summary.json.
Node to_node(const MemoryPlan& plan);

/// If the weights or one request of `max_model_len` do not fit: by how much, and what would
/// that the `rules` allow.
std::optional<Problem> check_fit(const MachineSpec& machine, const ModelShape& model,
                                 const EngineSettings& settings, const Location& where,
                                 const StartupRules& rules = {});

}  // namespace orrery
