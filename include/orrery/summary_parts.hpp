#pragma once

// What a summary says of memory, of a trace and of prices. Checks and plans share these.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace orrery::sdk {

/// Values with their names, in the order in which the JSON has them.
template <class Value>
using Named = std::vector<std::pair<std::string, Value>>;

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
  std::optional<std::int64_t> pipeline_stage{};
  /// The buffers of `all2all_backend`. They are part of `driver_and_collective_reserve_bytes`,
  /// unless the engine takes them from outside its budget, as SGLang does.
  std::int64_t all_to_all_buffers_bytes = 0;
  /// The slots of LoRA adapters. They are part of `weights_bytes`.
  std::int64_t lora_bytes = 0;
};

/// What the pools of one model did, warm-up and lost work included.
struct ModelSummary {
  std::vector<std::string> pools{};
  double gpu_hours = 0;
  std::int64_t prompt_tokens = 0;
  std::int64_t generated_tokens = 0;
  std::int64_t preemptions = 0;
};

/// What LoRA adapters cost the pools that have slots for them, warm-up and lost work included.
struct LoraSummary {
  /// Copies of an adapter to a rank's GPUs, and those of them that began on disk.
  std::int64_t gpu_loads = 0;
  std::int64_t disk_loads = 0;
  /// The time that requests waited while every slot had another adapter, summed over them.
  double slot_wait_s = 0;
};

/// What was understood of a whole trace, as it was recorded: before any speed-up or cut.
struct TraceOutline {
  std::string format{};
  /// A unit, or `date`. Absent for a trace with no times.
  std::optional<std::string> time_unit{};
  std::int64_t requests = 0;
  /// From the first arrival to the last. Absent if the trace does not give them.
  std::optional<double> span_s{};
  /// Requests per second of that span. Absent if it is empty.
  std::optional<double> request_rate{};
  /// The tick over which requests that share a time are spread, if they are.
  std::optional<double> spread_over_s{};
  std::vector<std::string> unused_columns{};
};

/// Steps that a cost source left to the next one, all for one reason.
struct DeclinedSteps {
  std::string source{};
  std::string reason{};
  std::int64_t count = 0;
};

/// How the steps of a run were priced. A refused step is one that a better source had declined.
struct CostSummary {
  std::int64_t steps = 0;
  std::int64_t refused_steps = 0;
  double seconds = 0;
  /// Each of these two adds up to `seconds`. Parts that are zero are left out.
  Named<double> seconds_by_species{};
  Named<double> seconds_by_term{};
  std::optional<double> refused_step_fraction{};
  std::optional<double> refused_second_fraction{};
  std::vector<DeclinedSteps> refusals{};
  /// False if so much of the time was refused that the latencies are only rough estimates.
  bool admissible = true;
};

}  // namespace orrery::sdk
