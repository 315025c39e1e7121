#pragma once

#include "base/fields.hpp"

namespace orrery {

/// How an engine divides a replica among its GPUs, and what they capture. The defaults are vLLM's.
struct WorkerRules {
  /// Whether CUDA graphs also hold steps with prompt chunks, and so are captured by the count of
  /// tokens. If not, they hold only decodes, and are captured by the count of requests.
  bool graphs_hold_prefills = true;
  /// Whether nodes are filled stage by stage, each with all its data-parallel ranks. If not, they
  /// are filled rank by rank, each with all its stages.
  bool places_ranks_within_stages = false;
  /// Whether the last stage is the first to get one of the layers that do not divide evenly. If
  /// not, it gets none, since it also has the head.
  bool last_stage_takes_spare_layer = false;
  /// Whether `enable_dbo` splits any step in two. If not, a step needs 32 tokens, or 512 if it has
  /// a prompt chunk.
  bool splits_small_steps = false;

  bool operator==(const WorkerRules&) const = default;
};

WorkerRules read_worker_rules(const Node& map, Problems& problems,
                              const WorkerRules& inherited = {});
Node to_node(const WorkerRules& rules);

}  // namespace orrery
