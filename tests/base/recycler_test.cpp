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

#ifndef __SANITIZE_ADDRESS__
TEST_CASE("nodes come back latest first, also more than glibc would keep") {
  // A new thread has no spare nodes yet.
  std::thread([] {
    Recycler<std::int64_t> recycler;
    std::vector<std::int64_t*> nodes(100);
    std::ranges::generate(nodes, [&] { return recycler.allocate(1); });
    for (std::int64_t* const node : nodes) {
      recycler.deallocate(node, 1);
    }
    // Had the nodes gone back to the heap, this would take one of them.
    const auto other = std::make_unique<std::int64_t>();
    std::vector<std::int64_t*> again(nodes.size());
    std::generate(again.rbegin(), again.rend(), [&] { return recycler.allocate(1); });
    CHECK(again == nodes);
    for (std::int64_t* const node : again) {
      recycler.deallocate(node, 1);
    }
  }).join();
}
#endif

}  // namespace
}  // namespace orrery
