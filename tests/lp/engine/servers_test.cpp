#include "lp/engine/servers.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "tests/support/dice.hpp"

namespace orrery::test {
namespace {

TEST_CASE("a job takes the server that a search of them all finds free first") {
  Dice dice(1);
  for (const std::int64_t count : {1, 2, 3, 16}) {
    Servers servers(count);
    std::vector<Time> plain(count);
    for (int job = 0; job < 500; ++job) {
      Time& free_at = *std::ranges::min_element(plain);
      REQUIRE(servers.first_free_at() == free_at);
      free_at = free_at + Time::from_ns(dice.between(0, dice.one_in(4) ? 1000 : 3));
      servers.occupy_until(free_at);
    }
  }
}

}  // namespace
}  // namespace orrery::test
