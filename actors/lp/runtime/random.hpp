#pragma once

#include <cstdint>
#include <string_view>

namespace orrery {

/// A seeded stream of random bits: SplitMix64 (Steele, Lea and Flood, 2014).
/// A copy goes on from the same point. It suits Boost's distributions, which are portable.
class Random {
 public:
  using result_type = std::uint64_t;

  /// Streams of different names are independent.
  Random(std::uint64_t seed, std::string_view name);

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }

  result_type operator()() {
    result_type bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

 private:
  std::uint64_t state_;
};

}  // namespace orrery
