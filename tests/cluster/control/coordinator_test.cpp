// Single stories under the seeded network, for the answers and the words that the user gets.

#include <doctest/doctest.h>

#include "tests/cluster/control/seeded_cluster.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

constexpr const char* spread_fleet =
    "engines: {main: {replicas: 2}, side: {}}\n"
    "traffic: {requests: 40, rate: 4, input_tokens: 50, output_tokens: {min: 1, max: 40}}\n"
    "router: {policy: least-outstanding}\n"
    "hosts: [{name: a}, {name: b, lps: main, start: manual}, {name: c, lps: side, start: manual}]";

/// A run on three hosts.
struct SpreadRun : SeededCluster {
  explicit SpreadRun(std::uint64_t seed, RunOptions options = {}, bool have_cores = true)
      : SeededCluster(seed, spread_fleet, std::move(options)),
        node_b(node("b", have_cores)),
        node_c(node("c", have_cores)) {}

  void deliver(std::int64_t frames) {
    const std::int64_t end = network().frames() + frames;
    REQUIRE(run_until([&] { return network().frames() >= end; }));
  }

  const Exit& wait_for(ProcessId process) {
    REQUIRE(run_until([&] { return exit_of(process).kind != Exit::Kind::none; }));
    return exit_of(process);
  }

  Node inspect(const std::string& name) {
    return wait_for(command(Control::Kind::inspect, Node::map({{"name", name}}))).answer;
  }

  std::string cause_of_loss() {
    REQUIRE(finish());
    return outcome().result ? outcome().result->loss : exit_of(first_host).message;
  }

  ProcessId node_b;
  ProcessId node_c;
};

TEST_CASE("in any order of delivery, a paused run answers for its actors on every host") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    SpreadRun run(seed);
    run.deliver(Dice(seed).between(0, 100));
    const Node pause = run.wait_for(run.command(Control::Kind::pause)).answer;
    CHECK(run.inspect("side-0").at("host").text() == "c");
    CHECK(run.inspect("resolver:main").at("pools").children().size() == 2);
    CHECK(run.wait_for(run.command(Control::Kind::inspect)).answer.at("lps").children().size() ==
          6);
    CHECK_CONTAINS(run.wait_for(run.attach("{main: {}}")).message,
                   "already has a pool named 'main'");
    CHECK_CONTAINS(run.wait_for(run.attach("{added: {}}", false)).message, "it has no cores");
    CHECK(run.wait_for(run.command(Control::Kind::resume)).answer.at("time_s").text() ==
          pause.at("time_s").text());
    CHECK(run.cause_of_loss().empty());
  }
}

TEST_CASE("whenever a node dies, the run ends and names it, and the other node is told") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    SpreadRun run(seed);
    // Both have joined by the third frame, and are then still to answer.
    run.deliver(seed < 4 ? 3 : Dice(seed).between(3, 300));
    run.network().kill(run.node_c);
    CHECK(run.cause_of_loss() == "lost host c (side-0)");
    if (run.outcome().result) {
      CHECK(run.exit_of(run.node_b).message == "the run has failed: lost host c (side-0)");
    }
  }
}

TEST_CASE("whenever a node freezes, it is given up on after the time that was given") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    SpreadRun run(seed, {.give_up_after = std::chrono::seconds(20)});
    run.deliver(seed < 4 ? static_cast<std::int64_t>(seed) : Dice(seed).between(0, 300));
    run.network().freeze(run.node_c, std::nullopt);
    const auto frozen_at = run.network().now();
    run.run_until([&] { return run.exit_of(run.node_b).kind != Exit::Kind::none; },
                  std::chrono::minutes(1));
    CHECK(run.network().now() - frozen_at > std::chrono::seconds(19));
    CHECK(run.network().now() - frozen_at < std::chrono::seconds(25));
    CHECK_CONTAINS(run.cause_of_loss(), "gave up on host c (side-0) after 20s");
  }
}

TEST_CASE("a node that thaws as the time runs out is either named or waited for") {
  using std::chrono::milliseconds;
  const auto loss_after = [](std::uint64_t seed, milliseconds frozen) {
    SpreadRun run(seed, {.give_up_after = std::chrono::seconds(2)});
    run.deliver(100);
    run.network().freeze(run.node_c, frozen);
    return run.cause_of_loss();
  };
  // The race is at the longest freeze that the run survives, so that is what this closes in on.
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    milliseconds survived(1500);
    milliseconds given_up(3000);
    while (given_up - survived > milliseconds(1)) {
      const milliseconds frozen = (survived + given_up) / 2;
      const std::string loss = loss_after(seed, frozen);
      (loss.empty() ? survived : given_up) = frozen;
      if (!loss.empty()) {
        CHECK_CONTAINS(loss.substr(0, loss.find('\n')), "host c (side-0)");
      }
    }
    CHECK(given_up < milliseconds(3000));
  }
}

TEST_CASE("an interruption ends a run whose attaching guest is frozen, with no loss") {
  SpreadRun run(0);
  const SeededCluster::ProcessId guest = run.attach("{added: {}}");
  run.deliver(10);
  run.network().freeze(guest, std::nullopt);
  REQUIRE_FALSE(run.finish());
  run.interrupt();
  CHECK(run.cause_of_loss().empty());
  CHECK_FALSE(run.outcome().result.value().clock.complete);
}

TEST_CASE("of two nodes that refuse their part, the first is reported, whichever answers first") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    SpreadRun run(seed, {}, false);
    CHECK_CONTAINS(run.cause_of_loss(), "host b: it has no cores");
  }
}

}  // namespace
}  // namespace orrery::test
