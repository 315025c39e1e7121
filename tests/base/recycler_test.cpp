#include "base/recycler.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <list>
#include <thread>
#include <vector>

#include "tests/support/dice.hpp"

namespace orrery {
namespace {

TEST_CASE("a list keeps its items whichever of its nodes are used again, also on another thread") {
  test::Dice dice(1);
  std::list<std::int64_t, Recycler<std::int64_t>> recycled;
  std::vector<std::int64_t> plain;
  const auto change = [&] {
    // In turns it grows and shrinks by more than a thread keeps.
    for (std::int64_t step = 0; step < 9000; ++step) {
      if (plain.empty() || dice.one_in(8) == (step / 1000 % 2 == 1)) {
        recycled.push_back(plain.emplace_back(step));
      } else {
        recycled.pop_front();
        plain.erase(plain.begin());
      }
    }
  };
  change();
  std::thread(change).join();
  change();
  REQUIRE(!plain.empty());
  CHECK(std::ranges::equal(recycled, plain));
}

}  // namespace
}  // namespace orrery
