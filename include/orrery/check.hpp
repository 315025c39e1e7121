#pragma once

#include "orrery/job.hpp"
#include "orrery/summary_parts.hpp"

namespace orrery::sdk {

struct CheckRequest {
  TopologyInput topology{};
};

/// Where a logical process (LP) runs.
struct LpPlacement {
  std::string name{};
  std::string host{};
  /// Absent on a host that has not joined.
  std::optional<std::size_t> worker{};
  /// Absent also if the worker is not bound to one.
  std::optional<unsigned> cpu{};
};

/// Messages of one kind between LPs. A pool's name stands for all of its LPs.
struct LpChannel {
  std::string from{};
  std::string to{};
  std::string kind{};
  /// The least time that such a message takes.
  double lookahead_s = 0;
};

struct ModelSize {
  std::string name{};
  /// With any encoders, and without MTP layers.
  std::int64_t parameters = 0;
  /// Those less the experts that a token is not routed to.
  std::int64_t active_parameters = 0;
  /// Over all layers, on one GPU alone, in the cache's type of the first pool.
  std::int64_t kv_bytes_per_token = 0;
};

struct CheckResult {
  /// One for each pool that does not fit in memory.
  Problems misfits{};
  /// By pool.
  Named<MemoryPlan> memory{};
  std::optional<TraceOutline> trace{};
  std::vector<LpPlacement> lps{};
  std::vector<LpChannel> channels{};
  /// By host: what `allow_start_commands` would let run.
  Named<std::string> start_commands{};
  Problems warnings{};
  /// What `orrery check` prints.
  std::string text{};
  ModelSize model{};
  /// Of all pools, with the replicas that they start with.
  std::int64_t gpus = 0;
  /// By pool, under the name with which requests ask for it. `model` is the topology's own.
  Named<ModelSize> model_by_pool{};

  bool fits() const { return misfits.empty(); }
};

/// What `check` throws for a faulty topology that has start commands, so that no fault hides them.
struct InputErrorWithCommands : InputError {
  using InputError::InputError;

  Named<std::string> start_commands{};
  /// What `orrery check` prints before the problems, without and with `--json`.
  std::string text{};
  std::string json{};
};

/// Validates a topology without running it. A pool that does not fit is a result, and no exception.
CheckResult check(const CheckRequest& request, const JobOptions& options = {});

/// What `orrery check --json` prints.
std::string to_json(const CheckResult& result);

}  // namespace orrery::sdk
