#pragma once

#include "spec/engine/engine_settings.hpp"

namespace orrery {

std::span<const Key> speculative_keys();
/// Reads the `speculative` map of a pool, if it has one. Problems go to `pool.refuse`.
/// `draft_shape` is the shape file of the model that it names.
Speculation read_speculation(const Fields& pool, const ModelShape& model,
                             const Node& draft_shape = {});
/// Null if speculation is off.
Node to_node(const Speculation& speculation);

/// The first key that makes a step more than one tensor-parallel pass of the model; or else empty.
std::string wider_layout_key(const EngineSettings& settings);

/// Whether the GPUs of an expert group can share the routed experts, whole or in slices.
bool shares_experts(const ModelShape& model, const EngineSettings& settings);

/// Refuses the pipelines, expert groups, drafts and CPU tiers that cannot be simulated.
void check_layout(const EngineSettings& settings, const Fields& pool, const MachineSpec& machine,
                  const ModelShape& model);

}  // namespace orrery
