#pragma once

#include "orrery/job.hpp"

namespace orrery::sdk {

struct ConformRequest {
  /// Its pools with `scheduler: real` are compared; or all, if none has that.
  TopologyInput topology{};
};

/// One step of a replica, over all its ranks.
struct Step {
  Time start{};
  Time end{};
  std::int64_t prefill_tokens = 0;
  std::int64_t decode_requests = 0;
};

/// The earliest step that the two schedulers do not share.
struct Parting {
  std::string replica{};
  /// Counted from 1.
  std::int64_t step = 0;
  /// The last few before it.
  std::vector<Step> shared{};
  /// Absent for a scheduler that had no more steps.
  std::optional<Step> modelled{};
  std::optional<Step> real{};
};

struct ConformResult {
  /// Those of the real scheduler.
  std::int64_t steps = 0;
  std::int64_t requests = 0;
  std::optional<Parting> parting{};
  /// The requests whose outcome, times, cached tokens or preemptions differ, by id.
  std::vector<std::uint64_t> differing_requests{};
  Problems warnings{};
  /// What `orrery conform` prints.
  std::string text{};

  bool identical() const { return !parting && differing_requests.empty(); }
};

/// Runs a topology with the real engine's scheduler and with Orrery's model of it.
ConformResult conform(const ConformRequest& request, const JobOptions& options = {});

/// What `orrery conform --json` prints.
std::string to_json(const ConformResult& result);

}  // namespace orrery::sdk
