#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>

namespace orrery {

/// Simulated time, or a span of it: a count of nanoseconds that is never negative.
class Time {
 public:
  constexpr Time() = default;

  static constexpr Time from_ns(std::int64_t ns) { return Time(ns); }
  /// Rounds to the nearest nanosecond. What does not fit is infinity.
  static constexpr Time from_seconds(double seconds) {
    const double ns = seconds * 1e9;
    if (!(ns < 0x1p63)) {
      return infinity();
    }
    const auto whole = static_cast<std::int64_t>(ns);
    return Time(whole + (ns - static_cast<double>(whole) >= 0.5 ? 1 : 0));
  }
  static constexpr Time infinity() { return Time(std::numeric_limits<std::int64_t>::max()); }

  constexpr std::int64_t ns() const { return ns_; }
  constexpr double seconds() const { return static_cast<double>(ns_) / 1e9; }
  constexpr bool is_finite() const { return *this != infinity(); }

  constexpr auto operator<=>(const Time&) const = default;

  /// Saturates at infinity.
  friend constexpr Time operator+(Time a, Time b) {
    std::int64_t sum_ns = 0;
    return __builtin_add_overflow(a.ns_, b.ns_, &sum_ns) ? infinity() : Time(sum_ns);
  }
  /// The span from an earlier time to a finite later one.
  friend constexpr Time operator-(Time later, Time earlier) {
    return Time(later.ns_ - earlier.ns_);
  }

 private:
  explicit constexpr Time(std::int64_t ns) : ns_(ns) {}

  std::int64_t ns_ = 0;
};

/// As `std::min`, for times that come in no pattern. That picks a reference, often with a branch.
constexpr Time earlier(Time a, Time b) {
  return Time::from_ns(a.ns() < b.ns() ? a.ns() : b.ns());
}

/// Ten years. A run that would go on for longer is refused.
constexpr Time max_simulated_time = Time::from_seconds(10 * 365.25 * 86'400);

/// The end of some work. It is finite even past the limit, so that the run is refused for its
/// length: an infinite time would look like no work at all.
constexpr Time after(Time start, Time duration) {
  const Time past_limit = max_simulated_time + Time::from_ns(1);
  return start + duration < past_limit ? start + duration : past_limit;
}

/// Seconds with all nine decimals, or `inf`.
std::string seconds_text(Time time);

}  // namespace orrery
