#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "orrery/load.hpp"
#include "orrery/request.hpp"

namespace orrery::sdk {

/// A request inside an engine.
struct EngineRequest : Request {
  /// When it first joined this scheduler's queue.
  Time queued_at{};
  /// Its output so far, which it keeps if it is preempted.
  std::int64_t generated_tokens = 0;
  std::int64_t preemptions = 0;
};

/// One scheduler: that of a replica, or of one of its data-parallel ranks.
struct EngineView : Load {
  Time now{};
};

/// Decides the order of a scheduler's queue, what it admits, and whom it preempts. The engine keeps
/// its seats, token budget and KV blocks, so no answer can overfill it or lose a request.
/// Each scheduler has a policy of its own. An exception ends the run.
class SchedulingPolicy {
 public:
  virtual ~SchedulingPolicy() = default;

  /// The lowest key is admitted first, and equal keys keep the engine's own order. It is asked when
  /// a request joins the queue, and again when it is preempted.
  virtual double sort_key(const EngineRequest& /*request*/, const EngineView& /*engine*/) {
    return 0;
  }
  /// Whether every waiting request's key is also asked before each step that has a free seat.
  /// That suits keys that follow what others were given, and is slow with a long queue.
  /// The answer must never change.
  virtual bool sorts_each_step() const { return false; }

  /// Whether to admit the first of the queue, for which there is room. If not, nobody more is
  /// admitted to this step. An engine that has no other work admits it whatever the answer.
  virtual bool admit(const EngineRequest& /*request*/, const EngineView& /*engine*/) {
    return true;
  }

  /// The KV cache is full: an index into `running`, which is in order of admission and never empty.
  /// Nothing leaves the choice to the engine.
  virtual std::optional<std::size_t> victim(std::span<const EngineRequest> /*running*/,
                                            const EngineView& /*engine*/) {
    return std::nullopt;
  }

  /// What `orrery inspect` shows for the replica.
  virtual Values inspect() const { return {}; }
};

}  // namespace orrery::sdk
