#include <doctest/doctest.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iterator>
#include <sstream>

#include "base/document.hpp"
#include "tests/support/live_run.hpp"

namespace orrery::test {
namespace {

constexpr const char* open_loop =
    "traffic: {requests: 200, rate: 20, output_tokens: {min: 1, max: 300}}\n";
constexpr const char* closed_loop = "traffic: {requests: 100, concurrency: 9}\n";

std::string fleet_with(const std::string& keys) {
  return "model: llama-3.1-8b\nmachine: h100-sxm\n"
         "engines: {main: {replicas: 3, num_gpu_blocks_override: 200}, slow: {machine: "
         "a100-sxm-80gb}}\n" +
         keys;
}

std::vector<std::string> loads() {
  return {open_loop, open_loop + std::string("router: {policy: least-outstanding}\n"), closed_loop};
}

const std::vector<std::string> paused_on_two_nodes{"--nodes", "2", "--pause-at", "2s"};

/// Three network namespaces. The first reaches each of the others over a link of its own.
class TestNetwork {
 public:
  TestNetwork() {
    const std::string script = fmt::format(
        "set -e; for host in a b c; do ip netns add {0}$host; ip -n {0}$host link set lo up; done\n"
        "ip -n {0}a link add hub type bridge; ip -n {0}a address add 192.0.2.1/24 dev hub\n"
        "ip -n {0}a link set hub up; n=1; for host in b c; do n=$((n + 1))\n"
        "ip -n {0}a link add to-$host type veth peer name out netns {0}$host\n"
        "ip -n {0}a link set to-$host master hub up\n"
        "ip -n {0}$host address add 192.0.2.$n/24 dev out; ip -n {0}$host link set out up; done",
        prefix_);
    const Finished made = shell(script);
    trouble = made.status == 0 ? "" : made.err;
  }
  TestNetwork(const TestNetwork&) = delete;
  TestNetwork& operator=(const TestNetwork&) = delete;
  ~TestNetwork() {
    CHECK_NOTHROW(
        shell(fmt::format("for host in a b c; do ip netns delete {}$host; done", prefix_)));
  }

  std::vector<std::string> on_first() const { return {"ip", "netns", "exec", prefix_ + "a"}; }

  std::string hosts() const {
    return fmt::format(
        "hosts:\n- {{name: a, address: 192.0.2.1}}\n"
        "- {{name: b, lps: [main-0..main-1], start: [ip, netns, exec, {0}b, '{1}']}}\n"
        "- {{name: c, lps: [main-2, slow], start: [ip, netns, exec, {0}c, '{1}']}}\n",
        prefix_, orrery_command({})[0]);
  }

  /// Off the bridge, packets vanish without either end being told.
  void set_link_to_c(bool is_up) const {
    shell(fmt::format("ip -n {}a link set to-c {}", prefix_, is_up ? "master hub" : "nomaster"));
  }

  /// Why there is no network, if there is none.
  std::string trouble;

 private:
  static Finished shell(const std::string& script) { return Process({"sh", "-c", script}).wait(); }

  std::string prefix_ = fmt::format("orrery-{}-", getpid());
};

/// Waits until the only LPs that hold a grant are on that host.
bool comes_to_wait_for(const LiveRun& run, const std::string& host) {
  return eventually([&] {
    const Node table = run.table();
    std::string running;
    for (const Node& lp : table.at("lps").children()) {
      if (lp.at("state").text() == "running" &&
          running.find(lp.at("host").text()) == std::string::npos) {
        running += lp.at("host").text();
      }
    }
    return running == host;
  });
}

TEST_CASE("three processes give the bytes of one, also with a node stopped for a while") {
  for (const std::string& load : loads()) {
    CAPTURE(load);
    const std::string expected = result_of(fleet_with(load));
    CHECK(result_of(fleet_with(load), {"--nodes", "2"}) == expected);

    LiveRun run(fleet_with(load), paused_on_two_nodes);
    REQUIRE(run.reaches_pause());
    const std::vector<pid_t> nodes = run.nodes();
    kill(nodes.at(1), SIGSTOP);
    run.tell("resume");
    CHECK(comes_to_wait_for(run, "node-2"));
    kill(nodes[1], SIGCONT);
    CHECK(run.process().wait().status == 0);
    CHECK(run.result() == expected);
    CHECK((is_gone(nodes[0]) && is_gone(nodes[1])));
  }
}

TEST_CASE(
    "three hosts in network namespaces give the same bytes, also with a link cut for a while") {
  const TestNetwork network;
  if (!network.trouble.empty()) {
    MESSAGE("skipped, since network namespaces need root and iproute2: ", network.trouble);
    return;
  }
  for (const std::string& load : loads()) {
    CAPTURE(load);
    LiveRun run(fleet_with(load + network.hosts()), {"--pause-at", "2s", "--allow-start-commands"},
                network.on_first());
    REQUIRE(run.reaches_pause());
    network.set_link_to_c(false);
    run.tell("resume");
    CHECK(comes_to_wait_for(run, "c"));
    network.set_link_to_c(true);
    CHECK(run.process().wait().status == 0);
    CHECK(run.result() == result_of(fleet_with(load)));
  }
}

TEST_CASE("hosts places LPs and cores, and waits for a node that is started by hand") {
  const std::string cpu = std::to_string(sched_getcpu());
  LiveRun run(
      fleet_with(open_loop) + fmt::format("hosts:\n- {{name: head, lps: [router, main-0]}}\n"
                                          "- {{name: near, lps: slow, cores: [{}]}}\n"
                                          "- {{name: far, lps: [main-1..main-2], start: manual}}\n",
                                          cpu),
      {"--pause-at", "0s"});
  CHECK_CONTAINS(run.tell("node", {"--host", "fra"}).err, "Did you mean 'far'?");
  // It needs nothing but the control file.
  Process by_hand(orrery_command({"node", run.control()}), "/");
  REQUIRE(run.reaches_pause());
  std::string places;
  const Node table = run.table();
  for (const Node& lp : table.at("lps").children()) {
    places += lp.at("name").text() + "@" + lp.at("host").text() + " ";
  }
  CHECK(places ==
        "main-0@head main-1@far main-2@far results@head router@head slow-0@near traffic@head ");
  CHECK(table.at("lps").children()[5].at("cpu").text() == cpu);
  // No credential is on a command line, or in a result.
  CHECK(read_file(fmt::format("/proc/{}/cmdline", run.nodes().at(0))).size() ==
        orrery_command({})[0].size() + std::string(" node - ").size());
  run.tell("resume");
  CHECK(run.process().wait().status == 0);
  CHECK(by_hand.wait().status == 0);
  CHECK(run.result() == result_of(fleet_with(open_loop)));
  CHECK(
      (run.folder().read("out/resolved.yaml") + run.folder().read("out/run.json")).find("BEGIN") ==
      std::string::npos);
}

TEST_CASE("hosts that cannot work are refused by cause") {
  const ScratchFolder folder;
  const auto run_with = [&](const std::string& hosts) {
    return run_orrery({"run", folder.write("t.yaml", fleet_with(open_loop) + "hosts: " + hosts),
                       "--allow-start-commands"});
  };
  CHECK_CONTAINS(run_with("[{name: a}, {name: b, lps: [main-7]}]").err, "'main-7' names no LPs");
  CHECK_CONTAINS(run_with("[{name: a, lps: main}, {name: b, lps: main-1}]").err,
                 "main-1 is placed twice");
  CHECK_CONTAINS(run_with("[{name: a}, {name: b, lps: results}]").err, "only on the first host");
  CHECK_CONTAINS(run_with("[{name: a}, {name: b, start: manual}]").err, "Add --control FILE");
  CHECK_CONTAINS(run_with("[{name: a}, {name: b, cores: 1023}]").err,
                 "host b: core 1023 is not one");
  CHECK_CONTAINS(run_with("[{name: a}, {name: b, start: no-such-program}]").err,
                 "cannot start host b");
  const Finished failed = run_with("[{name: a}, {name: b, lps: slow, start: 'false'}]");
  CHECK(failed.status == 3);
  CHECK_CONTAINS(failed.err, "host b (slow-0) did not join: its command ended with status 1");
}

TEST_CASE("what a start command has started ends with the run, however that ends") {
  // An orphan, one that ignores SIGTERM, and one in a process group of its own. Another orphan ends
  // while the wrapper tidies up, which a second SIGTERM would then cut short.
  const std::string wrapper = R"sh(cd "$(dirname "$0")"
      (sleep 300 & echo $! >>ids)
      (trap '' TERM; exec sleep 300) & echo $! >>ids
      timeout 300 sleep 300 & echo $! >>ids
      trap '(sleep 0.02 &); sleep 0.1; echo tidied >end' EXIT; trap exit TERM
      "$@"; wait)sh";
  for (const int signal : {0, SIGKILL}) {
    CAPTURE(signal);
    const ScratchFolder scripts;
    LiveRun run(fleet_with(open_loop) +
                    fmt::format("hosts: [{{name: a}}, {{name: b, start: [sh, '{}', '{}']}}]",
                                scripts.write("start.sh", wrapper), orrery_command({})[0]),
                {"--pause-at", "1s", "--allow-start-commands"});
    REQUIRE(run.reaches_pause());
    std::istringstream lines(scripts.read("ids"));
    const std::vector<pid_t> ids(std::istream_iterator<pid_t>(lines), {});
    REQUIRE(ids.size() == 3);
    CHECK(std::ranges::none_of(ids, is_gone));
    const auto are_gone = [&] { return std::ranges::all_of(ids, is_gone); };
    if (signal == 0) {
      run.tell("resume");
      CHECK(run.process().wait().status == 0);
      CHECK(are_gone());
    } else {
      kill(run.process().id(), signal);
      CHECK(eventually(are_gone));
    }
    CHECK(scripts.read("end") == "tidied\n");
  }
}

TEST_CASE("a lost node ends the run with status 3 and a partial result, and nothing is left") {
  std::vector<std::string> flags = paused_on_two_nodes;
  int signal = SIGKILL;
  std::string expected = "lost host node-2 (main-1, slow-0)";
  SUBCASE("killed") {}
  SUBCASE("frozen, and given up on") {
    flags.insert(flags.end(), {"--give-up-after", "3s"});
    signal = SIGSTOP;
    expected = "gave up on host node-2 (";
  }
  LiveRun run(fleet_with(open_loop), flags);
  REQUIRE(run.reaches_pause());
  const std::vector<pid_t> nodes = run.nodes();
  kill(nodes.at(1), signal);
  if (signal == SIGSTOP) {
    run.tell("resume");
  }
  const Finished ended = run.process().wait();
  CHECK(ended.status == 3);
  CHECK_CONTAINS(ended.err, expected);
  CHECK(ended.err.find("the run has failed") == std::string::npos);
  CHECK_CONTAINS(ended.out, "INCOMPLETE");
  const Node summary = read_document(run.folder().path("out/summary.json"));
  CHECK(summary.at("complete").text() == "false");
  CHECK(as_integer(summary.at("completed")) > 0);
  CHECK((is_gone(nodes[0]) && is_gone(nodes[1])));
  CHECK(access(run.control().c_str(), F_OK) != 0);
}

TEST_CASE("when the first host is killed, its nodes exit and its control file goes") {
  LiveRun run(fleet_with(open_loop), paused_on_two_nodes);
  REQUIRE(run.reaches_pause());
  const std::vector<pid_t> nodes = run.nodes();
  kill(run.process().id(), SIGKILL);
  CHECK(eventually([&] {
    return is_gone(nodes.at(0)) && is_gone(nodes.at(1)) && access(run.control().c_str(), F_OK) != 0;
  }));
}

TEST_CASE("a command to a stopped first host says that it waits, sleeps, and is answered later") {
  LiveRun run(fleet_with(open_loop), {"--pause-at", "2s"});
  REQUIRE(run.reaches_pause());
  kill(run.process().id(), SIGSTOP);
  Process inspect(orrery_command({"inspect", run.control()}));
  CHECK(eventually([&] { return inspect.err().find("still waiting") != std::string::npos; }));
  CHECK(eventually([&] { return is_asleep(inspect.id()); }));
  kill(run.process().id(), SIGCONT);
  CHECK_CONTAINS(inspect.wait().out, "Paused at 2");
}

TEST_CASE("a placement that waits on round trips says so, and names the channel") {
  const auto warnings = [](const std::string& policy) {
    return run_orrery({"run", "--model", "llama-3.1-8b", "--machine", "h100-sxm", "--requests",
                       "4000", "--rate", "5", "--nodes", "1", "--policy", policy})
        .err;
  };
  CHECK_CONTAINS(warnings("least-outstanding"),
                 "The 'load' channel from main on host node-1 to router has a lookahead of 1ms");
  CHECK(warnings("round-robin") == "");
}

}  // namespace
}  // namespace orrery::test
