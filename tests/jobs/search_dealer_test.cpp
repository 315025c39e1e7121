#include "jobs/plan/search/search_dealer.hpp"

#include <doctest/doctest.h>

#include "tests/support/dice.hpp"

namespace orrery::test {
namespace {

TEST_CASE("every search gets its own finding, in whatever order nodes answer, freeze or die") {
  constexpr std::array<std::size_t, 4> capacities{1, 2, 3, 1};
  constexpr HostIndex frozen = 2;
  constexpr HostIndex dying = 3;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    SearchDealer dealer(capacities.size());
    for (HostIndex host = 0; host < capacities.size(); ++host) {
      dealer.set_capacity(host, capacities.at(host));
    }
    std::vector<SearchDealer::Deal> running;
    std::int64_t first_id = 0;
    // The node that is frozen during the first batch answers for it during the second.
    for (const bool is_first_batch : {true, false}) {
      const std::size_t count = dice.between(1, 20);
      dealer.begin_batch(count);
      for (int steps = 0; dealer.found_count() < count; ++steps) {
        REQUIRE(steps < 10'000);
        for (const SearchDealer::Deal& deal : dealer.deal()) {
          running.push_back(deal);
          CHECK(std::ranges::count(running, deal.host, &SearchDealer::Deal::host) <=
                capacities.at(deal.host));
        }
        const auto next = running.begin() + dice.between(0, std::ssize(running) - 1);
        if (dice.one_in(20)) {
          dealer.on_lost(dying);
          std::erase_if(running, [](const auto& deal) { return deal.host == dying; });
        } else if (is_first_batch && next->host == frozen) {
          dealer.on_tick(std::chrono::seconds(1));
        } else {
          dealer.on_finding(next->host, next->id, next->id);
          running.erase(next);
        }
      }
      for (const std::optional<Node>& finding : dealer.end_batch()) {
        CHECK(as_integer(finding.value()) == first_id++);
      }
    }
    CHECK(dealer.done_by(0) + dealer.done_by(1) + dealer.done_by(2) + dealer.done_by(3) ==
          first_id);
  }
}

}  // namespace
}  // namespace orrery::test
