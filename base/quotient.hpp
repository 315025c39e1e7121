#pragma once

#include <bit>
#include <cstdint>

namespace orrery {

/// `dividend` / `divisor`, which is positive. On many processors a 64-bit division takes as long as
/// the rest of a simulated step, so this uses a shift or a 32-bit division where it can.
inline std::int64_t quotient(std::int64_t dividend, std::int64_t divisor) {
  if (((dividend | divisor) >> 32) != 0) {
    return dividend / divisor;
  }
  const auto small_divisor = static_cast<std::uint32_t>(divisor);
  return (small_divisor & (small_divisor - 1)) == 0
             ? dividend >> std::countr_zero(small_divisor)
             : static_cast<std::uint32_t>(dividend) / small_divisor;
}

/// `dividend` % `divisor`, as fast as `quotient`.
inline std::int64_t leftover(std::int64_t dividend, std::int64_t divisor) {
  return dividend - quotient(dividend, divisor) * divisor;
}

}  // namespace orrery
