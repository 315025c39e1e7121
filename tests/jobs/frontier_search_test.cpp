#include "jobs/plan/frontier/frontier_search.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "base/document.hpp"
#include "jobs/plan/layout_name.hpp"
#include "jobs/plan/search/fleet_search.hpp"
#include "jobs/plan/space/split_layouts.hpp"
#include "tests/support/dice.hpp"

namespace orrery::test {
namespace {

/// A replica whose step takes `fixed_ms`, and `each_ms` more for each of up to 256 requests.
PoolPace linear_pace(PoolRole role, std::int64_t gpus, double fixed_ms, double each_ms,
                     double prompts_per_s) {
  return {role,
          gpus,
          1,
          1 / prompts_per_s,
          prompts_per_s,
          {{1, (fixed_ms + each_ms) / 1000}, {256, (fixed_ms + 256 * each_ms) / 1000}}};
}

TEST_CASE("an estimate of split pools follows Little's law, up to what the prefill pool can do") {
  const PoolPace prefill = linear_pace(PoolRole::prefill, 2, 0, 0, 4);
  const PoolPace decode = linear_pace(PoolRole::decode, 4, 20, 0, 4);
  const std::vector<PacedPool> pools{{&prefill, 2}, {&decode, 1}};
  const std::vector<LoadEstimate> loads = estimate_closed_loop(pools, {1000, 100}, 1e9);
  // A request takes 0.25 s and then 100 steps of 20 ms. Two prefill replicas take 8 a second.
  for (const LoadEstimate& load : loads) {
    const double rate = std::min(8.0, static_cast<double>(load.concurrency) / 2.25);
    CHECK(load.tokens_per_s_per_user == doctest::Approx(50));
    CHECK(load.output_throughput_per_gpu == doctest::Approx(rate * 100 / 8).epsilon(1e-3));
  }
  CHECK(loads.back().concurrency == 24);
}

TEST_CASE("the promising split has its pools in the ratio of their work") {
  SplitMenu menu;
  menu.prefills = {{Node::map(), linear_pace(PoolRole::prefill, 1, 0, 0, 4)}};
  // With 256 seats, of which about 241 are taken on average, it ends 12 answers of 20 s a second.
  menu.decodes = {{Node::map(), linear_pace(PoolRole::decode, 1, 20, 0, 4)}};
  const SplitLayout best = promising_splits(menu, {}, {1000, 1000}, std::nullopt, 72).at(0);
  CHECK(std::pair(best.prefill_replicas, best.decode_replicas) == std::pair(3L, 1L));
  const SplitLayout sized = promising_splits(menu, {}, {1000, 1000}, 30, 72).at(0);
  CHECK(std::pair(sized.prefill_replicas, sized.decode_replicas) == std::pair(8L, 3L));
  CHECK(promising_splits(menu, {.tpot = Time::from_seconds(0.01)}, {}, std::nullopt, 72).empty());
}

TEST_CASE("the frontier's search comes within 2% of every point, and simulates few of them") {
  Dice dice(5);
  const auto between = [&](int low, int high) {
    return static_cast<double>(dice.between(low, high));
  };
  for (int round = 0; round < 10; ++round) {
    // Each clan misses its estimates in a way of its own.
    std::vector<FrontPoint> errors;
    std::vector<LayoutEstimate> layouts;
    for (std::size_t clan = 0; clan < 8; ++clan) {
      errors.push_back({between(70, 103) / 100, between(70, 103) / 100});
      for (int variant = 0; variant < 5; ++variant) {
        const PoolPace pace = linear_pace(PoolRole::both, dice.between(1, 8), between(5, 20),
                                          between(5, 50) / 100, 1000);
        const std::vector<PacedPool> pools{{&pace, 1}};
        layouts.push_back({layouts.size(), clan, estimate_closed_loop(pools, {100, 100}, 20)});
      }
    }
    const auto truth = [&](const LayoutEstimate& layout, const LoadEstimate& load) {
      return FrontPoint{load.output_throughput_per_gpu * errors[layout.clan].throughput,
                        load.tokens_per_s_per_user * errors[layout.clan].speed};
    };
    FrontierSearch search(layouts);
    std::vector<FrontPoint> simulated;
    for (auto picks = search.next_round(); !picks.empty(); picks = search.next_round()) {
      for (const FrontierSearch::Pick& pick : picks) {
        const LayoutEstimate& layout = layouts[pick.layout];
        search.record(pick, simulated.emplace_back(
                                truth(layout, *std::ranges::find(layout.loads, pick.concurrency,
                                                                 &LoadEstimate::concurrency))));
      }
    }
    std::size_t points = 0;
    std::size_t missed = 0;
    for (const LayoutEstimate& layout : layouts) {
      for (const LoadEstimate& load : layout.loads) {
        ++points;
        missed += std::ranges::none_of(simulated, [&](const FrontPoint& found) {
          return found.speed >= 0.98 * truth(layout, load).speed &&
                 found.throughput >= 0.98 * truth(layout, load).throughput;
        });
      }
    }
    CHECK(missed == 0);
    CHECK(simulated.size() < points / 5);
  }
}

TEST_CASE("each pool of a fleet gets the fewest replicas that serve, from too many or too few") {
  const auto needs_7_and_3 = [](const TrialOrder& order) {
    return Trial{.meets_slo = order.pools[0].replicas >= 7 && order.pools[1].replicas >= 3};
  };
  for (const std::int64_t start : {5, 7, 40}) {
    const Finding found = find_fixed_fleet({.pools = {{}, {}},
                                            .most_scale = 100,
                                            .hint = TrialOrder{.pools = {{start}, {start}}},
                                            .sizes_pools_apart = true},
                                           needs_7_and_3);
    CHECK(found.passes);
    CHECK(found.order.pools == std::vector<PoolSize>{{7}, {3}});
  }
}

TEST_CASE("a fleet that scales gets the highest round target that serves") {
  const auto with_limit = [](double most) {
    return find_scaling_fleet(
        {.hint = TrialOrder{.pools = {{10, 20}}}}, [&](const TrialOrder& order) {
          return Trial{.meets_slo = order.pools[0].target_outstanding <= most};
        });
  };
  CHECK(with_limit(45).order.pools[0].target_outstanding == 44);
  CHECK(with_limit(6.9).order.pools[0].target_outstanding == 6.5);
  CHECK_FALSE(with_limit(0.1).passes);
}

TEST_CASE("a layout is named as people say it") {
  const auto name = [](const std::string& pools) {
    return layout_name(parse_document("engines: " + pools, "t.yaml"));
  };
  CHECK(name(R"(
  decode: {role: decode, data_parallel_size: 32, enable_expert_parallel: true,
           speculative: {method: mtp, num_speculative_tokens: 2}}
  prefill: {role: prefill, replicas: 2, data_parallel_size: 8, enable_expert_parallel: true})") ==
        "2 × prefill DP8 + 1 × decode DP32, MTP 2");
  CHECK(name("null") == "1 × TP1");
  CHECK(name("{a: {tensor-parallel-size: 8, enable_expert_parallel: true}}") == "1 × TP8 EP8");
  CHECK(name("{a: {tensor_parallel_size: 8, pipeline_parallel_size: 2, autoscale: "
             "{min_replicas: 2, max_replicas: 5}}}") == "2 to 5 × TP8 PP2");
  CHECK(name("{big: {replicas: 3, tensor_parallel_size: 4}, small: {machine: l40s}}") ==
        "3 × big TP4 + 1 × small TP1 on l40s");
}

}  // namespace
}  // namespace orrery::test
