#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// One release of an engine: its defaults, as maps of pool keys, and its memory reserves.
struct EnginePreset {
  /// Defaults that replace the others on a GPU of at least this size.
  struct LargeGpu {
    std::int64_t min_capacity_bytes = 0;
    /// A machine whose name contains this is left out.
    std::optional<std::string> unless_named;
    Node defaults;
  };

  std::string release;
  Node defaults;
  std::vector<LargeGpu> large_gpus;
  EngineReserves reserves;
  KvRules kv_rules;
  WorkerRules worker_rules;
  SchedulerRules scheduler_rules;
  /// Whether `api_server_count` is the number of data-parallel ranks, unless it is set.
  bool has_api_server_per_rank = false;
  /// Whether `max_num_batched_tokens` must be at least `max_num_seqs`.
  bool budget_covers_seqs = false;
  /// Whether the default `max_num_batched_tokens` is for all ranks of data-parallel attention.
  /// With drafts, the default `max_num_seqs` is too.
  bool ranks_share_default_budget = false;
  /// Whether `block_size` grows until a block holds a linear-attention layer's state.
  bool block_holds_state = false;
  /// Whether decode graphs are captured up to a `max_num_seqs` that is set, by default.
  bool graphs_cover_given_seqs = false;
  /// Whether the default memory fraction leaves room for prefill graphs and for DeepEP.
  bool spares_memory_for_prefill_graphs = false;

  Node defaults_on(const MachineSpec& machine) const;
};

/// A file of configs/engines. There, a release states only what changed since the one before.
struct EnginePresets {
  std::string name;
  std::string default_release;
  /// The name of its scheduling policy.
  std::string policy;
  std::vector<EnginePreset> releases;
  /// Whether a decode pool with stages must have as many as each prefill pool.
  bool decode_stages_match_prefill = false;
  /// The whole file, for its start-up rules and the defaults that follow from a pool.
  Node document;

  /// The preset nearest to a `release_number`; of two as near, the first. Of several with that
  /// number, the last whose third number is no more than `patch`.
  const EnginePreset& nearest(std::int64_t release, std::int64_t patch = 0) const;
};

/// Throws InputError with every problem in the document.
EnginePresets read_engine_presets(const Node& document);

EngineReserves read_engine_reserves(const Node& map, Problems& problems);
Node to_node(const EngineReserves& reserves);

/// Orders versions such as `0.19`, `0.19.1` and `v0.19.0rc1` by their first two numbers.
std::optional<std::int64_t> release_number(std::string_view version);
/// The third number of such a version, or else zero.
std::int64_t patch_number(std::string_view version);

}  // namespace orrery
