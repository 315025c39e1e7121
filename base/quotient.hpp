#pragma once

#include <bit>
#include <cstdint>

namespace orrery {

/// `dividend` / `divisor`, which is positive. Many processors take as long over a 64-bit division
/// as over the rest of a step, so it is avoided where it can be.
inline std::int64_t quotient(std::int64_t dividend, std::int64_t divisor) {
  if (((dividend | divisor) >> 32) != 0) {
    return dividend / divisor;
  }
  const auto small_divisor = static_cast<std::uint32_t>(divisor);
  return (small_divisor & (small_divisor - 1)) == 0
             ? dividend >> std::countr_zero(small_divisor)
             : static_cast<std::uint32_t>(dividend) / small_divisor;
}

/// What `quotient` leaves over.
inline std::int64_t leftover(std::int64_t dividend, std::int64_t divisor) {
  return dividend - quotient(dividend, divisor) * divisor;
}

}  // namespace orrery
