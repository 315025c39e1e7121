#pragma once

#include <algorithm>
#include <chrono>

#include "clock/time.hpp"

namespace orrery {

/// Says what simulated time it is, from the wall times that it is given. It starts out held.
class Pacer {
 public:
  using WallTime = std::chrono::steady_clock::time_point;

  /// `speed` is simulated seconds for each one on the wall.
  Pacer(double speed, Time start) : speed_(speed), present_(start), origin_(start) {}

  /// It never goes back.
  Time present() const { return present_; }
  void advance(WallTime now) {
    if (!is_held_ && now > wall_origin_) {
      const std::chrono::duration<double> elapsed = now - wall_origin_;
      present_ = std::max(present_, origin_ + Time::from_seconds(elapsed.count() * speed_));
    }
  }
  /// An instant for something that happened then, or as soon after as is still possible. No two
  /// get the same, so a trace keeps their order.
  Time stamp(WallTime happened) {
    advance(happened);
    present_ = present_ + Time::from_ns(1);
    return present_ - Time::from_ns(1);
  }
  /// When the present passes that time, unless it is held first.
  WallTime wall_time_of(Time time) const {
    const double ns = (static_cast<double>(time.ns() - origin_.ns()) + 1) / speed_;
    return wall_origin_ +
           std::chrono::nanoseconds(static_cast<std::int64_t>(std::min(ns + 1, 0x1p62)));
  }

  bool is_held() const { return is_held_; }
  /// Wall time that passes while it is held does not count.
  void set_held(bool is_held, WallTime now) {
    if (is_held_ && !is_held) {
      origin_ = present_;
      wall_origin_ = now;
    }
    is_held_ = is_held;
  }

 private:
  double speed_;
  Time present_;
  bool is_held_ = true;
  /// One moment, on both clocks.
  Time origin_;
  WallTime wall_origin_;
};

}  // namespace orrery
