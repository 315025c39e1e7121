#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

namespace orrery {

/// A property of whole numbers that holds up to some point, and how to look for that point.
struct Edge {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  std::int64_t longest_stride = 0;
  std::function<bool(std::int64_t)> holds;
  /// Asked where it fails: whether it must fail below too.
  std::function<bool(std::int64_t)> is_hopeless = [](std::int64_t) { return false; };
  /// Asked where it holds: how far off the answer may be.
  std::function<std::int64_t(std::int64_t)> tolerance = [](std::int64_t) { return 1; };

  /// The last at which it holds or, if there is none, the lowest that was tried.
  std::int64_t find(std::int64_t start, std::int64_t stride) const {
    std::int64_t below = start;
    std::int64_t above = start;
    const auto next_stride = [&] {
      return std::exchange(stride, std::min(2 * stride, longest_stride));
    };
    while (!holds(below)) {
      if (below == lowest || is_hopeless(below)) {
        return below;
      }
      above = std::exchange(below, std::max(lowest, below - next_stride()));
    }
    while (holds(above)) {
      if (above == highest) {
        return above;
      }
      below = std::exchange(above, std::min(highest, above + next_stride()));
    }
    while (above - below > tolerance(below)) {
      const std::int64_t middle = below + (above - below) / 2;
      (holds(middle) ? below : above) = middle;
    }
    return below;
  }
};

}  // namespace orrery
