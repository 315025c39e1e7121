#pragma once

#include <algorithm>
#include <optional>

#include "cost/price_plan.hpp"
#include "lp/engine/scheduler/sequence.hpp"
#include "lp/engine/servers.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// Takes a request out, if it is there.
inline std::optional<Sequence> remove_arrival(Sequences& arrivals, AttemptId attempt) {
  const auto found = std::ranges::find(
      arrivals, attempt, [](const Sequence& one) { return one.request().attempt_id(); });
  if (found == arrivals.end()) {
    return std::nullopt;
  }
  std::optional<Sequence> arrival = std::move(*found);
  arrivals.erase(found);
  return arrival;
}

/// No request is through the front end sooner, so an engine need not hear of one for this long.
/// See "A head start" in docs/clock.md.
inline Time head_start(const PricePlan& plan) {
  return std::min(Time::from_ns(plan.front_end_ns(0)), Time::from_seconds(1));
}

/// The queue in front of a replica's scheduler, where each server tokenizes one request at a time.
// NOLINTNEXTLINE(bugprone-exception-escape): a small_vector allocates nothing when it is moved.
class FrontEnd {
 public:
  explicit FrontEnd(std::int64_t servers) : servers_(servers) {}

  void submit(RequestProgress&& so_far, Time now, const EngineSettings& settings,
              const PricePlan& plan) {
    // Such a decode pool has tokenized the prompt while the prefill pool was at work.
    const bool is_through =
        settings.role == PoolRole::decode && settings.scheduler_rules.sends_to_both_pools;
    const Time delay = Time::from_ns(is_through ? 0 : plan.front_end_delay_ns());
    const Time all = Time::from_ns(is_through ? 0 : plan.front_end_ns(so_far.request.input_tokens));
    submit(std::move(so_far), now, all - delay, delay);
  }
  /// The servers share one socket, so the request goes to the one that is free first.
  void submit(RequestProgress&& so_far, Time now, Time service, Time delay) {
    const Time free_at = after(std::max(servers_.first_free_at(), now), service);
    servers_.occupy_until(free_at);
    const Time ready_at = after(free_at, delay);
    Time& spent = so_far.ttft_parts[ttft_part::front_end];
    spent = spent + (ready_at - now);
    auto behind = queue_.end();
    while (behind != queue_.begin() && std::prev(behind)->queued_at > ready_at) {
      --behind;
    }
    queue_.emplace(behind, std::move(so_far), ready_at);
  }

  Time next_ready_at() const {
    return queue_.empty() ? Time::infinity() : queue_.front().queued_at;
  }
  /// The engine takes requests from here. A server has spent the time on one that leaves early.
  Sequences& queue() { return queue_; }
  const Sequences& queue() const { return queue_; }
  std::int64_t size() const { return std::ssize(queue_); }
  /// Those that are through, but that the scheduler has had no need to look at.
  std::int64_t ready_by(Time time) const {
    const auto is_later = [&](const Sequence& one) { return one.queued_at > time; };
    return std::distance(queue_.begin(), std::ranges::find_if(queue_, is_later));
  }

 private:
  /// In order of `queued_at`. A request is made a sequence as it comes in, so that it goes from
  /// queue to queue without being copied.
  Sequences queue_;
  Servers servers_;
};

}  // namespace orrery
