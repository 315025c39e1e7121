// What a program that has Orrery as a library relies on.

#include <doctest/doctest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <future>
#include <latch>

#include "cluster/control/control_file.hpp"
#include "cluster/control/guest.hpp"
#include "jobs/plan/search/distributed_search.hpp"
#include "jobs/plan/search/search_wire.hpp"
#include "tests/cluster/simulated.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

Node embedded_topology(int seed) {
  return parse_document(
      fmt::format("{}seed: {}\nengines: {{main: {{replicas: 2}}}}\nslo: {{ttft: 200ms}}\n"
                  "traffic: {{requests: 200, rate: 20, input_tokens: 500, output_tokens: 20}}",
                  small_fleet, seed),
      "t.yaml");
}

ClusterOptions options_with_nodes(std::size_t nodes) {
  return {.threads = 1, .nodes = nodes, .node_program = orrery_command({})[0]};
}

std::string summary_of_run(int seed, const ClusterOptions& options, const RunOptions& run = {}) {
  Cluster cluster(embedded_topology(seed), options);
  const RunResult result = cluster.run(run);
  return to_json(to_node(make_summary(cluster.topology(), cluster.deployment(), result)));
}

std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> handlers;
  for (int signal = 1; signal < SIGRTMIN; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

TEST_CASE("resolving a topology and pricing a step start no thread") {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto before = threads();
  Cluster cluster(embedded_topology(0), options_with_nodes(2));
  cluster.check_runnable();
  CHECK_FALSE(cluster.price(cluster.deployment().pools[0], {1, 100}).terms().empty());
  CHECK(threads() <= before);
}

TEST_CASE("local nodes are refused unless the caller names their program") {
  ClusterOptions options = options_with_nodes(1);
  options.node_program.clear();
  CHECK_CONTAINS(refusal_of([&] { summary_of_run(0, options); }),
                 "host 'node-1' is a local process, but no program is given for it");
}

TEST_CASE("two runs at once give what each gives alone, and leave the signals as they were") {
  const auto handlers = signal_handlers();
  std::size_t nodes = 0;
  SUBCASE("in one process") {}
  SUBCASE("with a node each") {
    nodes = 1;
  }
  // Neither gets past its first request until the other has one too.
  std::latch both_running(2);
  const auto start = [&](int seed) {
    return std::async(std::launch::async, [&, seed] {
      bool is_first = true;
      const auto meet = [&](const RequestRecord& /*record*/) {
        if (std::exchange(is_first, false)) {
          both_running.arrive_and_wait();
        }
      };
      return summary_of_run(seed, options_with_nodes(nodes), {.lps = {meet}});
    });
  };
  auto first = start(1);
  auto second = start(2);
  CHECK(first.get() == summary_of_run(1, options_with_nodes(0)));
  CHECK(second.get() == summary_of_run(2, options_with_nodes(0)));
  CHECK(signal_handlers() == handlers);
}

TEST_CASE("a node that dies is a loss in the result, in a program that does not ignore SIGPIPE") {
  const auto inherited = std::signal(SIGPIPE, SIG_DFL);
  const ScratchFolder folder;
  ClusterOptions options = options_with_nodes(1);
  options.node_program =
      folder.write("node", fmt::format("#!/bin/sh\necho $$ >'{}'; exec '{}' \"$@\"",
                                       folder.path("pid"), options.node_program));
  chmod(options.node_program.c_str(), 0700);
  Cluster cluster(
      parse_document(std::string(small_fleet) + "traffic: {requests: 1e9, concurrency: 4}", "t"),
      options);
  bool is_first = true;
  const auto kill_node = [&](const RequestRecord& /*record*/) {
    if (std::exchange(is_first, false)) {
      kill(std::stoi(folder.read("pid")), SIGKILL);
    }
  };
  CHECK(cluster.run({.lps = {kill_node}}).loss == "lost host node-1 (main-0)");
  std::signal(SIGPIPE, inherited);
}

TEST_CASE("of two runs with control ports, one ends while the other stays in reach") {
  const ScratchFolder folder;
  std::atomic<bool> keeps_going = true;
  std::vector<std::future<std::string>> runs;
  for (const int seed : {0, 1}) {
    ClusterOptions options = options_with_nodes(1);
    options.control_file = folder.path(std::to_string(seed));
    runs.push_back(std::async(
        std::launch::async, summary_of_run, seed, options,
        RunOptions{.keep_going = [&] { return keeps_going.load(); }, .pause_at = Time()}));
    CHECK(eventually([&] { return access(options.control_file->c_str(), F_OK) == 0; }));
  }
  CHECK_NOTHROW([&] {
    Guest of_second(load_ticket(folder.path("1")), 1);
    of_second.request({Control::Kind::inspect});
    Guest(load_ticket(folder.path("0")), 1).request({Control::Kind::resume});
    CHECK(runs[0].get() == summary_of_run(0, options_with_nodes(0)));
    CHECK(of_second.request({Control::Kind::inspect}).body.at("paused").text() == "true");
    of_second.request({Control::Kind::resume});
    CHECK(runs[1].get() == summary_of_run(1, options_with_nodes(0)));
  }());
  keeps_going = false;
}

TEST_CASE("two plans at once find what each finds alone, with nodes and without") {
  const auto findings = [](int seed, std::size_t nodes) {
    const Cluster cluster(embedded_topology(seed), options_with_nodes(0));
    const LoadSearch search{resolved_topology(cluster.topology(), cluster.deployment()),
                            {.can_lengthen = false, .pools = {{.replicas = 2}}}};
    const PlanWatch watch{[](auto... /*progress*/) { return true; }, [](const auto& /*news*/) {},
                          [](const auto& /*warning*/) {}};
    std::string text;
    for (const std::optional<Finding>& finding :
         DistributedSearch(local_nodes(nodes), options_with_nodes(nodes), {}, watch)
             .run({search, search}, "")) {
      text += to_json(to_node(finding.value()));
    }
    return text;
  };
  const std::array expected{findings(1, 0), findings(2, 0)};
  CHECK(expected[0] != expected[1]);
  for (const std::size_t nodes : {0, 1}) {
    auto other = std::async(std::launch::async, findings, 1, nodes);
    CHECK(findings(2, nodes) == expected[1]);
    CHECK(other.get() == expected[0]);
  }
}

}  // namespace
}  // namespace orrery::test
