#include <doctest/doctest.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "lp/router/autoscaler.hpp"
#include "lp/router/policy.hpp"
#include "lp/router/recent_map.hpp"
#include "tests/support/dice.hpp"

namespace orrery::test {
namespace {

std::unique_ptr<RouterPolicy> policy_over(std::string_view name, std::uint32_t replicas) {
  auto policy = make_router_policy(name);
  policy->seed(1);
  for (std::uint32_t replica = 0; replica < replicas; ++replica) {
    policy->add(replica);
  }
  return policy;
}

/// A prompt of 1,000 tokens, whose first ones have that key.
Request prompt_starting(std::uint64_t key, std::int64_t tokens) {
  return {.input_tokens = 1000, .content = {{key, tokens}}};
}

/// Where so many copies of a request go, if none ends.
std::vector<int> loads_after(RouterPolicy& policy, std::size_t replicas, int count,
                             const Request& request = {}) {
  std::vector<int> loads(replicas);
  for (; count > 0; --count) {
    ++loads.at(policy.pick(request));
  }
  return loads;
}

double idle_share(const std::vector<int>& loads) {
  return static_cast<double>(std::ranges::count(loads, 0)) / static_cast<double>(loads.size());
}

TEST_CASE("random and power-of-two fill bins as the theory of balls and bins says") {
  // With as many balls as bins, 1/e stay empty after one choice, and 1 - tanh(1) after two
  // (Mitzenmacher, "The power of two choices in randomized load balancing", 1996).
  constexpr int bins = 20'000;
  const auto one = loads_after(*policy_over("random", bins), bins, bins);
  const auto two = loads_after(*policy_over("power-of-two", bins), bins, bins);
  CHECK(idle_share(one) == doctest::Approx(0.3679).epsilon(0.02).scale(0));
  CHECK(idle_share(two) == doctest::Approx(0.2384).epsilon(0.03).scale(0));
  CHECK(std::ranges::max(two) <= 4);
}

TEST_CASE("power-of-two draws two different replicas, and hears of departures") {
  const auto policy = policy_over("power-of-two", 2);
  CHECK(loads_after(*policy, 2, 100) == std::vector{50, 50});
  policy->on_departures(1, 30);
  CHECK(loads_after(*policy, 2, 30) == std::vector{0, 30});
}

TEST_CASE("round-robin keeps its turn as replicas come and go") {
  const auto policy = policy_over("round-robin", 4);
  CHECK(loads_after(*policy, 4, 2) == std::vector{1, 1, 0, 0});
  policy->remove(0);
  CHECK(policy->pick({}) == 2);
  policy->remove(3);
  policy->add(4);
  CHECK(policy->pick({}) == 4);
  CHECK(policy->pick({}) == 1);
}

TEST_CASE("sticky moves a conversation only when its replica has gone") {
  const auto policy = policy_over("sticky", 3);
  const auto picks = [&](const std::vector<std::uint64_t>& conversations) {
    std::string replicas;
    for (const std::uint64_t conversation : conversations) {
      replicas += std::to_string(policy->pick({.conversation = conversation}));
    }
    return replicas;
  };
  CHECK(picks({7, 7, 8, 0, 0, 9, 8, 7}) == "00120110");
  policy->remove(1);
  policy->add(3);
  CHECK(picks({7, 8, 9, 8, 9, 7}) == "023230");
}

TEST_CASE("prefix-aware takes the longest match, of a part of a run too") {
  const auto policy = policy_over("prefix-aware", 4);
  const auto served_by = [&](const Request& request) {
    const std::uint32_t replica = policy->pick(request);
    policy->on_departures(replica, 1);
    return replica;
  };
  CHECK(served_by(prompt_starting(1, 50)) == 0);
  // A match of a twentieth counts for nothing, and idle replicas take turns.
  CHECK(served_by({.input_tokens = 1000, .content = {{1, 50}, {2, 900}}}) == 1);
  CHECK(served_by(prompt_starting(1, 600)) == 2);
  CHECK(served_by({.input_tokens = 1000, .content = {{1, 50}, {2, 400}, {3, 1000}}}) == 1);
  CHECK(served_by(prompt_starting(1, 300)) == 2);
  CHECK(served_by(prompt_starting(4, 1000)) == 3);
  policy->remove(2);
  CHECK(served_by(prompt_starting(1, 600)) == 0);
}

TEST_CASE("prefix-aware spreads a prefix that every request has") {
  for (const int replicas : {2, 8, 200}) {
    const auto loads = loads_after(*policy_over("prefix-aware", replicas), replicas, 100 * replicas,
                                   prompt_starting(1, 1000));
    // The full discount at a mean load of 100 is 22.
    CHECK(std::ranges::max(loads) - std::ranges::min(loads) <= 23);
  }
}

TEST_CASE("no policy picks a replica that has gone") {
  for (const char* const name :
       {"round-robin", "random", "sticky", "least-outstanding", "power-of-two", "prefix-aware"}) {
    CAPTURE(name);
    Dice dice(0);
    const auto policy = policy_over(name, 1);
    std::vector<std::uint32_t> present{0};
    for (std::uint32_t added = 1; added < 200;) {
      if (dice.one_in(9)) {
        policy->add(present.emplace_back(added++));
      } else if (present.size() > 1 && dice.one_in(7)) {
        const auto gone = present.begin() + dice.between(0, std::ssize(present) - 1);
        policy->remove(*gone);
        present.erase(gone);
      }
      Request request = prompt_starting(dice.between(1, 5), dice.between(1, 1000));
      request.conversation = dice.between(0, 5);
      REQUIRE(std::ranges::count(present, policy->pick(request)) == 1);
    }
  }
}

TEST_CASE("a recent map keeps the keys that were used last, and forgets old ones") {
  Dice dice(0);
  RecentMap<int> map(10);
  std::deque<std::uint64_t> latest_first;
  for (int use = 0; use < 2000; ++use) {
    const std::uint64_t key = dice.between(0, 30);
    const auto place = std::ranges::find(latest_first, key);
    const auto age = place == latest_first.end() ? 99 : place - latest_first.begin();
    const bool is_known = std::exchange(map[key], 1) == 1;
    REQUIRE((is_known ? age < 20 : age >= 10));
    std::erase(latest_first, key);
    latest_first.push_front(key);
  }
}

TEST_CASE("an autoscaler follows the mean load up at once, and down after its delay") {
  const auto at = Time::from_seconds;
  Autoscaler autoscaler({.first_replicas = 3,
                         .min_replicas = 2,
                         .max_replicas = 6,
                         .target_outstanding = 10,
                         .period = at(10),
                         .scale_down_delay = at(20)},
                        Time());
  CHECK(autoscaler.decide(at(10)) == 3);
  CHECK(autoscaler.decide(at(20)) == 2);
  autoscaler.count(80, at(25));
  CHECK(autoscaler.decide(at(30)) == 4);
  CHECK(autoscaler.decide(at(40)) == 6);
  autoscaler.count(-59, at(40));
  CHECK(autoscaler.decide(at(50)) == 6);
  CHECK(autoscaler.decide(at(60)) == 3);
}

}  // namespace
}  // namespace orrery::test
