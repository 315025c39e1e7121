#include "cluster/placement.hpp"

#include <doctest/doctest.h>

#include "base/document.hpp"
#include "lp/roles.hpp"

namespace orrery::test {
namespace {

TEST_CASE("only a large run gets more than one worker, and in a cycle only a large fleet") {
  const auto workers = [](const std::string& keys, const std::string& replicas = "4",
                          bool is_steered = false) {
    Problems problems;
    const Node document = parse_document(
        "{model: m, machine: g, engines: {a: {replicas: " + replicas + "}}, " + keys + "}", "f");
    const std::size_t count =
        useful_workers(read_topology(document, problems, problems), is_steered);
    REQUIRE(problems.empty());
    return count;
  };
  CHECK(workers("traffic: {requests: 1e6, rate: 9}") > 1);
  CHECK(workers("traffic: {requests: 100, rate: 9}") == 1);
  const std::string closed = "traffic: {requests: 1e6, concurrency: 9}";
  const std::string reads_load =
      "traffic: {requests: 1e6, rate: 9}, router: {policy: least-outstanding}";
  for (const std::string& cycle : {closed, reads_load}) {
    CHECK(workers(cycle, "255") == 1);
    CHECK(workers(cycle, "256") == 2);
    // A run that can be steered has no head start.
    CHECK(workers(cycle, "256", true) == 1);
  }
  CHECK(workers(reads_load, "1250", true) == 2);
  CHECK(workers(closed, "1250", true) == 1);
}

TEST_CASE("replicas wait for long leases only in a large fleet that has a head start") {
  const auto share = [](std::int64_t replicas, std::string_view kind) {
    const Network network({{"router", {"router"}}, {"pool", numbered_members("pool", replicas)}},
                          {{0, 1, std::string(kind), Time::from_ns(1)}});
    return lease_policy(Membership(network), 2, false).least_lease_share;
  };
  CHECK(share(999, channel_kind::denial) == 0.8);
  CHECK(share(998, channel_kind::denial) == 0);
  CHECK(share(999, channel_kind::request) == 0);
}

TEST_CASE("replicas are shared evenly, but in a cycle the authority's worker takes half as many") {
  const auto replicas_by_worker = [](bool has_cycle, std::size_t workers) {
    const Time delay = Time::from_ns(1);
    std::vector<Channel> channels{{router_lp, first_pool_class, "request", delay}};
    if (has_cycle) {
      channels.push_back({first_pool_class, router_lp, "load", delay, true});
    }
    LpClass pool{"pool"};
    while (pool.members.size() < 30) {
      pool.members.push_back("pool-" + std::to_string(pool.members.size()));
    }
    const Membership membership(
        Network({{"traffic", {"traffic"}}, {"router", {"router"}}, {"results", {"results"}}, pool},
                channels));
    CHECK(home_worker(traffic_lp, membership, workers) == 0);
    CHECK(home_worker(router_lp, membership, workers) == 0);
    std::vector<int> counts(workers);
    for (LpId lp = first_pool_class; lp < membership.network.lp_count(); ++lp) {
      ++counts.at(home_worker(lp, membership, workers));
    }
    return counts;
  };
  CHECK(replicas_by_worker(false, 3) == std::vector{10, 10, 10});
  CHECK(replicas_by_worker(true, 1) == std::vector{30});
  CHECK(replicas_by_worker(true, 2) == std::vector{10, 20});
  CHECK(replicas_by_worker(true, 3) == std::vector{6, 12, 12});
}

}  // namespace
}  // namespace orrery::test
