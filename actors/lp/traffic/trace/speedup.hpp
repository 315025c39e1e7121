#pragma once

#include <cstdint>

#include "clock/time.hpp"

namespace orrery {

/// When a row `offset_ns` after the earliest arrives; infinity if far past any run's end.
/// `speedup` counts as the decimal that the user wrote, so 0.1 stretches time by exactly ten.
class Speedup {
 public:
  explicit Speedup(double speedup);
  Time arrival(std::int64_t offset_ns) const;

 private:
  __extension__ using Wide = unsigned __int128;

  double speedup_;
  Wide numerator_;
  Wide denominator_;
};

}  // namespace orrery
