#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "base/node.hpp"

namespace orrery {

/// A span of wall time. It decides only when to warn and when to give up, and never a result.
using WallTime = std::chrono::nanoseconds;

/// Measures how long the first host has waited without progress.
class Patience {
 public:
  struct Limits {
    std::optional<WallTime> warn_after;
    std::optional<WallTime> give_up_after;
  };

  Patience(Limits limits, std::function<void(const std::string&)> on_warning)
      : limits_(limits), on_warning_(std::move(on_warning)) {}

  void wait(WallTime elapsed) { waited_ += elapsed; }
  void note_progress() { waited_ = {}; }

  bool has_run_out() const { return limits_.give_up_after && waited_ > *limits_.give_up_after; }
  /// "gave up on host b after 3s".
  std::string giving_up_on(const std::string& awaited) const {
    return "gave up on " + awaited + " after " + duration_text(limits_.give_up_after->count());
  }

  /// Warns, the first time that a wait is long. `awaited` names who is waited for.
  void warn_if_long(const std::function<std::string()>& awaited) {
    if (limits_.warn_after && waited_ > *limits_.warn_after && on_warning_) {
      std::exchange(on_warning_, nullptr)("still waiting for " + awaited());
    }
  }

 private:
  Limits limits_;
  std::function<void(const std::string&)> on_warning_;
  WallTime waited_{};
};

}  // namespace orrery
