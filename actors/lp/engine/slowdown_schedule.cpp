#include "lp/engine/slowdown_schedule.hpp"

#include <algorithm>
#include <utility>

namespace orrery {

SlowdownSchedule::SlowdownSchedule(const std::vector<Slowdown>& slowdowns, std::int64_t member,
                                   bool has_ranks) {
  for (Slowdown slowdown : slowdowns) {
    if (slowdown.member == member) {
      // The GPUs of a tensor-parallel group wait for the slowest of them.
      slowdown.rank = has_ranks ? slowdown.rank : std::nullopt;
      own_.push_back(slowdown);
      next_change_ = std::min(next_change_, slowdown.at);
    }
  }
}

void SlowdownSchedule::change(Engine& engine, EngineNews& news) {
  const Time now = std::exchange(next_change_, Time::infinity());
  engine.advance_to(now - Time::from_ns(1), news);
  std::erase_if(own_, [&](const Slowdown& one) { return one.returns_at <= now; });
  engine.slow_down(std::nullopt, 1);
  for (const Slowdown& one : own_) {
    next_change_ = std::min(next_change_, one.at > now ? one.at : one.returns_at);
    if (one.at > now) {
      break;
    }
    engine.slow_down(one.rank, one.factor);
  }
}

}  // namespace orrery
