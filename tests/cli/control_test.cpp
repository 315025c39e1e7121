#include <doctest/doctest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/document.hpp"
#include "tests/support/live_run.hpp"

namespace orrery::test {
namespace {

/// Ten requests a second, evenly spaced: the nth is sent at n / 10 s.
std::string steady_topology(const std::string& more = "",
                            const std::string& count = "requests: 300") {
  return "model: llama-3.1-8b\nmachine: h100-sxm\nengines: {main: {replicas: 2}}\ntraffic: {" +
         count + ", rate: 10, burstiness: inf, input_tokens: 100, output_tokens: 200}\n" + more;
}

/// The first and last time at which a request that the replica served was sent.
std::pair<double, double> served_between(const std::string& result, const std::string& replica) {
  std::pair<double, double> span{1e300, -1};
  const std::string cell = "," + replica + ",";
  for (auto at = result.find(cell); at != std::string::npos; at = result.find(cell, at + 1)) {
    const double sent_s = std::stod(result.substr(result.rfind(',', at - 1) + 1, 30));
    span = {std::min(span.first, sent_s), std::max(span.second, sent_s)};
  }
  return span;
}

const Node& row_of(const Node& table, const std::string& name) {
  const std::vector<Node>& lps = table.at("lps").children();
  return *std::ranges::find(lps, name, [](const Node& lp) { return lp.at("name").text(); });
}

std::unique_ptr<Process> attach_pool(const LiveRun& run, const std::string& pools) {
  const std::size_t lps_before = run.table().at("lps").children().size();
  auto attached = std::make_unique<Process>(
      orrery_command({"attach", run.control(), run.folder().write("pools/more.yaml", pools)}));
  REQUIRE(eventually([&] { return run.table().at("lps").children().size() > lps_before; }));
  return attached;
}

TEST_CASE("a paused run shows its actors as of the pause, and goes on to the same result") {
  LiveRun run(steady_topology(), {"--pause-at", "10s", "--nodes", "1"});
  REQUIRE(run.reaches_pause());
  struct stat control {};
  stat(run.control().c_str(), &control);
  CHECK((control.st_mode & 0777) == 0600);

  const Node table = run.table();
  CHECK(table.at("lps").children().size() == 5);
  CHECK(row_of(table, "traffic").at("now_s").text() == "9.9");
  CHECK(as_number(row_of(table, "traffic").at("next_s")) == 10);
  CHECK(row_of(table, "router").at("host").text() == "local");
  CHECK(row_of(table, "router").at("bound_by").text() == "traffic");
  CHECK(row_of(table, "main-1").at("host").text() == "node-1");
  CHECK_CONTAINS(run.tell("inspect").out, "Paused at 10.000000000 s.\nLP ");

  const auto state = [&](const std::string& actor, const std::string& key) {
    return as_integer(run.tell("inspect", {actor, "--json"}).json().at(key)).value();
  };
  // The request of 10 s has not been sent, and each of the others is in exactly one place.
  CHECK(state("traffic", "sent") == 99);
  CHECK(state("results", "completed") + state("main-0", "running") + state("main-1", "running") ==
        99);
  const Node engine = run.tell("inspect", {"main-0", "--json"}).json();
  std::int64_t blocks = 0;
  for (const Node& request : engine.at("first_running").children()) {
    blocks += (100 + as_integer(request.at("produced_tokens")).value() - 1 + 63) / 64;
  }
  CHECK(blocks > 0);
  CHECK(as_integer(engine.at("kv_blocks_used")) == blocks);
  CHECK(
      as_integer(run.tell("inspect", {"resolver:main", "--json"}).json().at("cost").at("steps")) ==
      state("main-0", "steps") + state("main-1", "steps"));
  CHECK_CONTAINS(run.tell("inspect", {"registry"}).out, "name: h100-sxm");
  CHECK_CONTAINS(run.tell("inspect", {"main-9"}).err, "no actor named 'main-9'");

  CHECK(run.tell("resume").status == 0);
  CHECK(run.process().wait().status == 0);
  CHECK(run.result() == result_of(steady_topology()));
  const Finished late = run.tell("inspect");
  CHECK(late.status == 2);
  CHECK_CONTAINS(late.err, "has finished");
}

TEST_CASE("a pool attached in a pause gets requests, a detached one drains, and both replay") {
  for (const char* const router : {"", "router: {policy: least-outstanding}"}) {
    LiveRun run(steady_topology(router), {"--pause-at", "10s", "--nodes", "1"});
    REQUIRE(run.reaches_pause());
    // The spec is beside the pools' file, where the first host does not look.
    REQUIRE(run_orrery(
                {"spec", "merge", "a100-sxm-80gb", "-o", run.folder().write("pools/gpu.yaml", "")})
                .status == 0);
    const auto attached = attach_pool(run, "engines: {added: {replicas: 2, machine: gpu.yaml}}");
    CHECK(row_of(run.table(), "added-1").at("host").text() == "attached-added");
    CHECK(run.tell("detach", {"main"}).out == "main starts to drain at 10.000000000 s.\n");
    run.tell("resume");
    CHECK(run.process().wait().status == 0);
    CHECK(attached->wait().status == 0);

    CHECK(served_between(run.result(), "main-0").second < 10);
    CHECK(std::min(served_between(run.result(), "added-0"), served_between(run.result(), "added-1"))
              .first == 10);
    CHECK_CONTAINS(run.result(), "\"completed\": 300,");
    const std::string resolved = run.folder().read("out/resolved.yaml");
    CHECK_CONTAINS(resolved, "joins_at: 10s");
    CHECK_CONTAINS(resolved, "leaves_at: 10s");
    CHECK(result_of(resolved) == run.result());
  }
}

TEST_CASE("metrics.prom is the same on replay, whatever pool was attached") {
  for (const std::string pool :
       {"{replicas: 30}",
        "{autoscale: {max_replicas: 9, target_outstanding: 50, startup_delay: 1s}}"}) {
    CAPTURE(pool);
    LiveRun run(steady_topology(), {"--pause-at", "10s"});
    REQUIRE(run.reaches_pause());
    const auto attached = attach_pool(run, "engines: {added: " + pool + "}");
    run.tell("resume");
    REQUIRE(run.process().wait().status == 0);
    const ScratchFolder& folder = run.folder();
    REQUIRE(run_orrery({"run", "out/resolved.yaml", "--out", "again"}, folder.path()).status == 0);
    const std::string metrics = folder.read("out/metrics.prom");
    CHECK(metrics.find("added-0") != std::string::npos);
    const bool is_same = metrics == folder.read("again/metrics.prom");
    CHECK(is_same);
  }
}

TEST_CASE("a pool attached and detached in full flight replays too") {
  LiveRun run("model: llama-3.1-8b\nmachine: h100-sxm\ntraffic: {requests: 1e9, concurrency: 4}",
              {});
  const auto attached = attach_pool(run, "engines: {added: {}}");
  CHECK(run.table().at("paused").text() == "false");
  REQUIRE(eventually([&] {
    return run.tell("inspect", {"added-0", "--json"}).json().at("steps").text() != "0";
  }));
  CHECK(run.tell("detach", {"added"}).status == 0);
  REQUIRE(eventually([&] { return row_of(run.table(), "added-0").at("state").text() == "ended"; }));
  // A process whose pools have left is no longer needed.
  kill(attached->id(), SIGKILL);
  attached->wait();
  CHECK_CONTAINS(run.tell("pause").out, "Paused at ");
  const std::string ended =
      run.tell("inspect", {"results", "--json"}).json().at("completed").text();
  kill(run.process().id(), SIGINT);
  const Finished interrupted = run.process().wait();
  CHECK_MESSAGE(interrupted.status == 130, interrupted.err);

  // A replay that stops sending there begins with the same rows.
  const std::string rows = run.folder().read("out/requests.csv");
  CHECK(served_between(rows, "added-0").second > 0);
  const std::string replay = result_of(run.folder().read("out/resolved.yaml"),
                                       {"--requests", std::to_string(std::stoll(ended) + 10)});
  CHECK(replay.find(rows) != std::string::npos);
}

TEST_CASE("a steered run's traffic stays near its engines' clocks, with leases or without") {
  for (const auto& flags : {std::vector<std::string>(), {"--no-leases"}}) {
    LiveRun run(steady_topology("router: {policy: least-outstanding}", "requests: 3e6"), flags);
    REQUIRE(eventually([&] { return row_of(run.table(), "main-0").at("now_s").text() != "0"; }));
    // A second's lead, and the engine's wait for its next request.
    const Node table = run.table();
    CHECK(as_number(row_of(table, "traffic").at("now_s")).value() <
          as_number(row_of(table, "main-0").at("now_s")).value() + 3);
  }
}

TEST_CASE("a bad attach or detach is refused, and the run goes on as if it had not been tried") {
  LiveRun run(steady_topology(), {"--pause-at", "1s"});
  REQUIRE(run.reaches_pause());
  const auto refusal = [&](const std::string& pools) {
    const Finished attach = run.tell("attach", {run.folder().write("pools.yaml", pools)});
    CHECK(attach.status == 2);
    return attach.err;
  };
  CHECK_CONTAINS(refusal("engines: {main: {}}"),
                 "pools.yaml:1: the run already has a pool named 'main'");
  CHECK_CONTAINS(refusal("engines: {b: {gpu_memory_utilization: 0.1}}"), "not fit");
  CHECK_CONTAINS(refusal("engines: {b: {replica: 2}}"), "Did you mean 'replicas'?");
  CHECK_CONTAINS(refusal("model: qwen3-8b\nengines: {b: {}}"), "the run serves another model");
  CHECK_CONTAINS(refusal("engines: {b: {joins_at: 5s}}"), "the pool joins now");
  CHECK_CONTAINS(run.tell("detach", {"mian"}).err, "Did you mean 'main'?");
  CHECK_CONTAINS(run.tell("detach", {"main"}).err, "the only one that stays");
  CHECK_CONTAINS(run.tell("node").err, "not waiting for a node");
  run.tell("resume");
  CHECK(run.process().wait().status == 0);
  CHECK(run.result() == result_of(steady_topology()));
  CHECK_CONTAINS(refusal("engines: {b: {}}"), "has finished");
}

TEST_CASE("requests wait at the router while no pool has joined") {
  const std::string result = result_of(steady_topology(), {"--set", "engines.main.joins_at=5s"});
  const std::string first_row = result.substr(result.find("\n0,0.100000000,main-0,100,200,0,"));
  const double ttft_ms = std::stod(first_row.substr(first_row.find(',', 33) + 1, 20));
  CHECK(ttft_ms > 4900);
  CHECK(ttft_ms < 5000);
  CHECK_CONTAINS(result, "\n1,0.200000000,main-1,");
}

TEST_CASE("a live run keeps its control file, until a signal to its whole group ends it") {
  LiveRun run(steady_topology(), {"--pause-at", "1s"}, {"setsid"});
  const ScratchFolder folder;
  const Finished second =
      run_orrery({"run", folder.write("t.yaml", steady_topology()), "--control", run.control()});
  CHECK(second.status == 2);
  CHECK_CONTAINS(second.err, "is the control file of a run that is still going");
  CHECK(run.reaches_pause());
  REQUIRE(kill(-run.process().id(), SIGKILL) == 0);
  CHECK(eventually([&] { return access(run.control().c_str(), F_OK) != 0; }));
}

TEST_CASE("an attach that is given up while a node is frozen leaves the run as it was") {
  LiveRun run(steady_topology(), {"--pause-at", "1s", "--nodes", "1"});
  REQUIRE(run.reaches_pause());
  const pid_t node = run.nodes().at(0);
  kill(node, SIGSTOP);
  std::vector<std::string> attach = orrery_command(
      {"attach", run.control(), run.folder().write("more.yaml", "engines: {added: {}}")});
  attach.insert(attach.begin(), {"timeout", "1"});
  CHECK(Process(attach).wait().status == 124);
  kill(node, SIGCONT);
  run.tell("resume");
  CHECK(run.process().wait().status == 0);
  CHECK(run.result() == result_of(steady_topology()));
}

TEST_CASE("when a node is lost, an attached process fails too, and says why") {
  LiveRun run(steady_topology(), {"--pause-at", "1s", "--nodes", "1"});
  REQUIRE(run.reaches_pause());
  const auto attached = attach_pool(run, "engines: {added: {}}");
  kill(run.nodes().at(0), SIGKILL);
  const Finished ended = attached->wait();
  CHECK(ended.status == 3);
  CHECK_CONTAINS(ended.err, "the run has failed: lost host node-1");
}

TEST_CASE("a resolver's mix keeps the steps of a pool whose process has gone") {
  LiveRun run(steady_topology("", "requests: 1000000"), {"--pause-at", "1s"});
  REQUIRE(run.reaches_pause());
  const auto attached = attach_pool(run, "engines: {added: {}}");
  run.tell("resume");
  REQUIRE(eventually([&] { return as_number(row_of(run.table(), "added-0").at("now_s")) > 2; }));
  run.tell("detach", {"added"});
  REQUIRE(eventually([&] { return row_of(run.table(), "added-0").at("state").text() == "ended"; }));
  run.tell("pause");
  const std::string mix = run.tell("inspect", {"resolver:main"}).out;
  CHECK_CONTAINS(mix, "added");
  kill(attached->id(), SIGKILL);
  attached->wait();
  CHECK(eventually([&] { return run.tell("inspect", {"resolver:main"}).out == mix; }));
  CHECK_CONTAINS(run.tell("inspect", {"added-0"}).out, "state: ended");
}

TEST_CASE("a run whose control file was moved leaves what now has its name") {
  LiveRun run(steady_topology(), {"--pause-at", "1s"});
  const std::string moved = run.folder().path("moved");
  REQUIRE(std::rename(run.control().c_str(), moved.c_str()) == 0);
  run.folder().write("control", "another run's");
  run_orrery({"resume", moved});
  CHECK(run.process().wait().status == 0);
  CHECK(run.folder().read("control") == "another run's");
}

TEST_CASE("a control file never replaces a file of another kind") {
  const ScratchFolder folder;
  const std::string path = folder.write("t.yaml", steady_topology());
  CHECK_CONTAINS(run_orrery({"run", path, "--control", folder.write("notes.txt", "mine")}).err,
                 "is not a control file");
  CHECK(folder.read("notes.txt") == "mine");
  CHECK_CONTAINS(run_orrery({"run", path, "--control", path}).err, "is an input of this command");
  CHECK(folder.read("t.yaml") == steady_topology());
  CHECK_CONTAINS(run_orrery({"run", path, "--control", folder.path("absent/control")}).err,
                 "No such file or directory");
  CHECK_CONTAINS(run_orrery({"inspect", path}).err, "is not a whole control file");
  CHECK_CONTAINS(run_orrery({"run", path, "--pause-at", "1s"}).err, "Add --control FILE");
}

}  // namespace
}  // namespace orrery::test
