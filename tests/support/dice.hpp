#pragma once

#include <initializer_list>

#include "lp/runtime/random.hpp"

namespace orrery::test {

/// Seeded draws for property tests.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed, "dice") {}

  /// From `low` to `high`, both included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(std::int64_t count) { return between(1, count) == 1; }
  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[between(0, static_cast<std::int64_t>(values.size()) - 1)];
  }

 private:
  Random random_;
};

}  // namespace orrery::test
