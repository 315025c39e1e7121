#include "lp/traffic/trace/speedup.hpp"

#include <cmath>

namespace orrery {

Speedup::Speedup(double speedup) : speedup_(speedup) {
  constexpr double most_digits = 1e15;
  double scale = 1;
  while (speedup * scale < most_digits && std::round(speedup * scale) / scale != speedup) {
    scale *= 10;
  }
  numerator_ = static_cast<Wide>(std::round(speedup * scale));
  denominator_ = static_cast<Wide>(scale);
}

Time Speedup::arrival(std::int64_t offset_ns) const {
  if (static_cast<double>(offset_ns) > 0x1p62 * speedup_) {
    return Time::infinity();
  }
  return Time::from_ns(static_cast<std::int64_t>(
      (static_cast<Wide>(offset_ns) * denominator_ + numerator_ / 2) / numerator_));
}

}  // namespace orrery
