#include <doctest/doctest.h>

#include "tests/fuzz/targets.hpp"

namespace orrery::test {

TEST_CASE("each fuzz target takes its sound seeds, and refuses the others") {
  for (const FuzzTarget& target : fuzz_targets()) {
    const std::vector<FuzzSeed> seeds = target.seeds();
    CHECK_MESSAGE(seeds.size() >= 3, target.name);
    for (const FuzzSeed& seed : seeds) {
      CAPTURE(seed.name);
      CHECK(target.accepts(seed.bytes) == seed.is_sound);
    }
  }
}

}  // namespace orrery::test
