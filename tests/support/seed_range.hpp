#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace orrery::test {

/// The seeds of a property test. An environment variable may choose others: FIRST-LAST, or one.
struct SeedRange {
  SeedRange(const char* variable, std::uint64_t usual_first, std::uint64_t usual_last)
      : first(usual_first), last(usual_last) {
    if (const char* const chosen = std::getenv(variable)) {
      const std::string range = chosen;
      first = std::stoull(range);
      last = std::stoull(range.substr(range.find('-') + 1));
      is_chosen = true;
    }
  }

  std::uint64_t first;
  std::uint64_t last;
  bool is_chosen = false;
};

}  // namespace orrery::test
