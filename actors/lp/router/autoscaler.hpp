#pragma once

#include <deque>

#include "lp/router/lifecycle.hpp"

namespace orrery {

/// Says, once in each period, how many replicas a pool should have.
class Autoscaler {
 public:
  Autoscaler(const Autoscale& settings, Time start)
      : settings_(settings), wishes_{{start, settings.first_replicas}} {}

  const Autoscale& settings() const { return settings_; }
  /// The pool's outstanding requests change by so many.
  void count(std::int64_t requests, Time now);
  /// Ends a period.
  std::int64_t decide(Time now);

 private:
  struct Wish {
    Time at;
    std::int64_t replicas = 0;
  };

  Autoscale settings_;
  std::int64_t outstanding_ = 0;
  /// The integral of `outstanding_` over this period, up to `counted_until_`.
  double request_ns_ = 0;
  Time counted_until_;
  /// Those within `scale_down_delay` that no later one has reached, so the greatest is first.
  std::deque<Wish> wishes_;
};

}  // namespace orrery
