#pragma once

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <deque>
#include <optional>

#include "cost/price_plan.hpp"
#include "lp/message.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// The queue in front of a replica's scheduler, where each server tokenizes one request at a time.
// NOLINTNEXTLINE(bugprone-exception-escape): a small_vector allocates nothing when it is moved.
class FrontEnd {
 public:
  struct Arrival {
    /// What has become of the request so far.
    RequestProgress progress;
    /// When it passes to the scheduler.
    Time ready_at;
  };

  explicit FrontEnd(std::int64_t servers) : free_at_(servers) {}

  void submit(RequestProgress so_far, Time now, const EngineSettings& settings,
              const PricePlan& plan) {
    // Such a decode pool has tokenized the prompt while the prefill pool was at work.
    const bool is_through =
        settings.role == PoolRole::decode && settings.scheduler_rules.sends_to_both_pools;
    const Time delay = Time::from_ns(is_through ? 0 : plan.front_end_delay_ns());
    const Time all = Time::from_ns(is_through ? 0 : plan.front_end_ns(so_far.request.input_tokens));
    submit(std::move(so_far), now, all - delay, delay);
  }
  /// The servers share one socket, so the request goes to the one that is free first.
  void submit(RequestProgress so_far, Time now, Time service, Time delay) {
    Time& free_at = *std::min_element(free_at_.begin(), free_at_.end());
    free_at = after(std::max(free_at, now), service);
    const Time ready_at = after(free_at, delay);
    Time& spent = so_far.ttft_parts[ttft_part::front_end];
    spent = spent + (ready_at - now);
    if (queue_.empty() || queue_.back().ready_at <= ready_at) {
      queue_.push_back({std::move(so_far), ready_at});
    } else {
      queue_.insert(std::ranges::upper_bound(queue_, ready_at, {}, &Arrival::ready_at),
                    {std::move(so_far), ready_at});
    }
  }

  Time next_ready_at() const { return queue_.empty() ? Time::infinity() : queue_.front().ready_at; }
  Arrival take() {
    Arrival arrival = std::move(queue_.front());
    queue_.pop_front();
    return arrival;
  }
  /// Its server has spent the time on it all the same.
  std::optional<Arrival> remove(AttemptId attempt) { return remove_arrival(queue_, attempt); }
  static std::optional<Arrival> remove_arrival(std::deque<Arrival>& queue, AttemptId attempt) {
    const auto found = std::ranges::find_if(
        queue, [&](const Arrival& one) { return one.progress.request.attempt_id() == attempt; });
    if (found == queue.end()) {
      return std::nullopt;
    }
    Arrival arrival = std::move(*found);
    queue.erase(found);
    return arrival;
  }
  std::int64_t size() const { return std::ssize(queue_); }
  /// Those that are through, but that the scheduler has had no need to look at.
  std::int64_t ready_by(Time time) const {
    return std::ranges::upper_bound(queue_, time, {}, &Arrival::ready_at) - queue_.begin();
  }

 private:
  std::deque<Arrival> queue_;
  boost::container::small_vector<Time, 1> free_at_;
};

}  // namespace orrery
