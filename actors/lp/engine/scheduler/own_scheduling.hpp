#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "base/node.hpp"
#include "lp/engine/scheduler/sequence.hpp"
#include "lp/engine_counts.hpp"

namespace orrery {

/// A user's say in a scheduler. It only answers questions, so it cannot corrupt the queues.
/// include/orrery/scheduling_policy.hpp says when each is asked.
class OwnScheduling {
 public:
  virtual ~OwnScheduling() = default;

  virtual bool sorts_each_step() const = 0;
  /// For `Place::priority`.
  virtual std::int64_t priority(const Sequence& sequence, const EngineCounts& counts, Time now) = 0;
  virtual bool admits(const Sequence& head, const EngineCounts& counts, Time now) = 0;
  /// One of `running`, or nothing for the engine's own choice.
  virtual std::optional<SequenceRef> victim(std::span<const SequenceRef> running,
                                            const EngineCounts& counts, Time now) = 0;
  virtual Node inspect() const = 0;
};

/// Empty for a pool that has no such policy.
using MakeOwnScheduling = std::function<std::unique_ptr<OwnScheduling>()>;

}  // namespace orrery
