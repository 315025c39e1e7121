#pragma once

#include <vector>

#include "lp/engine/engine.hpp"
#include "lp/router/lifecycle.hpp"

namespace orrery {

/// Tells one replica's engine when its GPUs become slow, and when they recover.
class SlowdownSchedule {
 public:
  SlowdownSchedule() = default;
  /// From those of a pool, by `at`.
  SlowdownSchedule(const std::vector<Slowdown>& slowdowns, std::int64_t member, bool has_ranks);

  /// As `Engine::advance_to`, with each change made before the boundaries of its instant.
  void advance(Engine& engine, Time time, EngineNews& news) {
    while (next_change_ <= time) {
      change(engine, news);
    }
    engine.advance_to(time, news);
  }
  /// As `Engine::quiet_until`. An engine without work need not wake for a change.
  Time quiet_until(Engine& engine) const {
    const Time quiet = engine.quiet_until();
    return quiet.is_finite() ? std::min(quiet, next_change_) : quiet;
  }

 private:
  void change(Engine& engine, EngineNews& news);

  Time next_change_ = Time::infinity();
  std::vector<Slowdown> own_;
};

}  // namespace orrery
