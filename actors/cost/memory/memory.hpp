#pragma once

#include <cstdint>
#include <optional>

#include "cost/memory/kv_layout.hpp"
#include "spec/engine/startup_rules.hpp"

namespace orrery {

/// How an engine divides one GPU's memory. The five terms after `budget_bytes` add up to it.
struct MemoryPlan {
  std::int64_t capacity_bytes = 0;
  /// Capacity x `gpu_memory_utilization`.
  std::int64_t budget_bytes = 0;
  std::int64_t weights_bytes = 0;
  std::int64_t activations_bytes = 0;
  std::int64_t driver_and_collective_reserve_bytes = 0;
  std::int64_t cuda_graphs_bytes = 0;
  /// What is left. Negative if the other terms do not fit.
  std::int64_t kv_bytes = 0;
  /// Per replica: what vLLM logs, summed over data-parallel ranks. They include the block that a
  /// rank never hands out. `num_gpu_blocks_override` sets these two, and leaves `kv_bytes` as it
  /// is.
  std::int64_t kv_blocks = 0;
  std::int64_t kv_tokens = 0;
  /// The drafter's parts of `weights_bytes` and `kv_bytes`.
  std::int64_t draft_weights_bytes = 0;
  std::int64_t draft_kv_bytes = 0;
  /// A block's share on this GPU.
  std::int64_t block_bytes = 0;
  /// In a pipeline, the plan is that of the stage with room for the fewest blocks. From zero.
  std::optional<std::int64_t> pipeline_stage;
};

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
