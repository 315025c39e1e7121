#include <doctest/doctest.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <sstream>

#include "tests/support/live_run.hpp"

namespace orrery::test {
namespace {

/// Request n is sent at (n + 1) / 10 s. It takes 0.1 ms to the router, and as long again to
/// replica n mod 2. With one seat, a replica is busy with its first request for over 5 s.
constexpr const char* one_seat_topology =
    "model: llama-3.1-8b\nmachine: h100-sxm\nengines: {main: {replicas: 2, max_num_seqs: 1}}\n"
    "traffic: {requests: 30, rate: 10, burstiness: inf, input_tokens: 100, output_tokens: 2000}\n";

bool can_use_gdb() {
#ifdef __SANITIZE_ADDRESS__
  MESSAGE("skipped, since a sanitized build has no types for gdb, and its core file is huge");
  return false;
#elif !ORRERY_HAS_SYMBOLS
  MESSAGE("skipped, since this build has no symbols: set it up with -Ddebug=true");
  return false;
#else
  return true;
#endif
}

/// What gdb and the program print. Runs of spaces become one, so that columns do not matter.
class GdbSession {
 public:
  GdbSession(const std::vector<std::string>& commands, const std::vector<std::string>& target,
             const ScratchFolder& folder) {
    // One arena and small stacks keep a core file small.
    std::vector<std::string> line{"sh", "-c", "ulimit -s 1024; MALLOC_ARENA_MAX=1 exec \"$@\" 2>&1",
                                  "sh"};
    line.insert(line.end(),
                {"gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off", "-iex",
                 "set auto-load python-scripts off", "-x", source_path("tools/gdb/orrery.py")});
    for (const std::string& command : commands) {
      line.insert(line.end(), {"-ex", "echo @" + command + "\\n", "-ex", command});
    }
    line.insert(line.end(), target.begin(), target.end());
    for (const char letter : Process(line, folder.path()).wait().out) {
      if (letter != ' ' || !text_.ends_with(' ')) {
        text_ += letter;
      }
    }
    CHECK_MESSAGE(text_.find("Python Exception") == std::string::npos, text_);
  }

  /// What the command printed, the first time that it was given.
  std::string operator[](const std::string& command) const {
    const std::size_t mark = text_.find("@" + command + "\n");
    REQUIRE_MESSAGE(mark != std::string::npos, text_);
    const std::size_t begin = mark + command.size() + 1;
    return text_.substr(begin, text_.find("\n@", begin) - begin) + "\n";
  }

 private:
  std::string text_;
};

std::vector<std::string> under_gdb(const std::vector<std::string>& arguments) {
  std::vector<std::string> target = orrery_command(arguments);
  target.insert(target.begin(), "--args");
  return target;
}

std::string result_text_in(const ScratchFolder& folder, const std::string& out) {
  return folder.read(out + "/summary.json") + folder.read(out + "/requests.csv");
}

std::vector<std::string> joined(std::vector<std::string> first,
                                const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The first event of main-0 from 1.05 s on is the arrival of request 10.
void check_stop_at_request_10(const GdbSession& gdb) {
  const std::string request = "request 10 (sent at 1.100000000 s, 100 in, 2000 out)";
  const std::string message = request + " at 1.100200000 s from router (channel ";
  CHECK_CONTAINS(gdb["bt"], "LpRuntime::run_lease");
  CHECK_CONTAINS(gdb["orrery lps"], "\nmain-0 running 1.100200000 1.100200000 1.200200000 traffic");
  CHECK_CONTAINS(gdb["orrery lps"], "\nrouter NER 1.100100000 inf 1.200100000 traffic local");
  CHECK_CONTAINS(gdb["orrery lps"], "\ntraffic NER 1.100000000 1.200000000 inf - local");
  CHECK_CONTAINS(gdb["orrery clock"], "horizon 1.100200000 s\n");
  // Eleven requests have taken two hops, and each replica has pushed its metrics five times.
  CHECK_CONTAINS(gdb["orrery clock"], "running main-0\nbacklog 1 of 32 messages");
  const std::string engine = gdb["orrery lp main-0"];
  CHECK_CONTAINS(engine, "\nreleased messages: 1\n " + message);
  CHECK_CONTAINS(engine, "\n 0 decoding 100 ");
  CHECK_CONTAINS(engine, "\n 2 waiting 100 0/2000 0 0\n");
  CHECK_CONTAINS(gdb["p $lp->outstanding_"], " = 5\n");
  CHECK_CONTAINS(gdb["p $runtime->now_"], " = 1.100200000 s\n");
  CHECK_CONTAINS(
      gdb["p $runtime->slots_._M_impl._M_start[$runtime->essential_.run_._M_impl._M_start->slot]"],
      " = " + message);
  CHECK_CONTAINS(gdb["p $.payload"], " = " + request + "\n");
  CHECK_CONTAINS(gdb["p $$.stamp"], ", seq 10)\n");
  CHECK_CONTAINS(gdb["orrery lp router"], "\narrivals_: 0\n");
  CHECK_CONTAINS(gdb["orrery lp router"], "\nrouted_: 11\n");
  CHECK_CONTAINS(gdb["orrery lp ruoter"], "There is no LP 'ruoter'. Did you mean 'router'?");

  // Every token but the newest has KV, in blocks of 64.
  std::istringstream row(engine.substr(engine.find(" 0 decoding 100 ") + 16));
  int produced = 0;
  row >> produced;
  const int blocks = (100 + produced - 1 + 63) / 64;
  CHECK(produced > 50);
  CHECK_CONTAINS(engine, fmt::format("{}/2000 {} 0\n", produced, blocks));
  CHECK_CONTAINS(engine, fmt::format("KV blocks: {} of ", blocks));
}

TEST_CASE("gdb stops before an LP's event, and shows the same live and in a core file") {
  if (!can_use_gdb()) {
    return;
  }
  const ScratchFolder folder;
  folder.write("topology.yaml", one_seat_topology);
  const std::vector<std::string> looks{
      "bt",
      "orrery lps",
      "orrery clock",
      "orrery lp main-0",
      "p $lp->outstanding_",
      "p $runtime->now_",
      "p $runtime->slots_._M_impl._M_start[$runtime->essential_.run_._M_impl._M_start->slot]",
      "p $.payload",
      "p $$.stamp",
      "orrery lp router",
      "orrery lp ruoter"};
  const GdbSession live(
      joined(joined({"orrery lp results", "run", "p message"}, looks), {"gcore core", "continue"}),
      under_gdb(
          {"run", "topology.yaml", "--threads", "1", "--out", "out", "--break-at", "1.05s:main-0"}),
      folder);
  CHECK_CONTAINS(live["orrery lp results"], "There is no simulation");
  CHECK_CONTAINS(live["run"], "stopped at 1.100200000 s in main-0, before a message from router");
  CHECK_CONTAINS(live["p message"], " = request 10 (");
  check_stop_at_request_10(live);
  CHECK_CONTAINS(live["continue"], "exited normally");
  CHECK(result_text_in(folder, "out") == result_of(one_seat_topology));

  struct stat core {};
  REQUIRE(stat(folder.path("core").c_str(), &core) == 0);
  CHECK(core.st_size < 100'000'000);
  check_stop_at_request_10(GdbSession(looks, orrery_command({"core"}), folder));
}

TEST_CASE("gdb stops a whole run at a time, warns of one that never comes, and prints a cost") {
  if (!can_use_gdb()) {
    return;
  }
  const ScratchFolder folder;
  folder.write("topology.yaml", one_seat_topology);
  const std::string too_late = "run run topology.yaml --break-at 1000s:router";
  const std::string price =
      "cost price --model llama-3.1-8b --machine h100-sxm --decodes 8 --context 500 --json";
  const GdbSession gdb(
      {"run", "orrery lps", "orrery clock", "continue", too_late, "tbreak orrery::Cluster::price",
       "run " + price + " >cost.json", "finish", "cont"},
      under_gdb({"run", "topology.yaml", "--nodes", "1", "--out", "out", "--break-at", "2s"}),
      folder);
  CHECK_CONTAINS(gdb["run"], "stopped at 2.000000000 s");
  CHECK_CONTAINS(gdb["orrery lps"], "\ntraffic NER 1.900000000 2.000000000 inf - local");
  CHECK_CONTAINS(gdb["orrery lps"], "\nmain-0 NER 1.900200000 ");
  CHECK_CONTAINS(gdb["orrery clock"], "pause paused at 2.000000000 s\n");
  // Two hops for each of 19 requests, and eight pushes from each replica.
  CHECK_CONTAINS(gdb["orrery clock"], "running nobody\nbacklog 0 of 54 messages");
  CHECK(result_text_in(folder, "out") == result_of(one_seat_topology));
  CHECK_CONTAINS(gdb[too_late], "with no event at or after '1000s:router'");

  const Node cost = Finished{.out = folder.read("cost.json")}.json();
  const auto ms = [](const Node& of) { return std::stod(of.at("seconds").text()) * 1e3; };
  CHECK_CONTAINS(gdb["finish"], fmt::format("step of {:.6f} ms\n", ms(cost)));
  for (const Node& term : cost.at("terms").children()) {
    CHECK_CONTAINS(gdb["finish"], fmt::format("\n {} {:.6f} ms {}", term.at("name").text(),
                                              ms(term), term.at("species").text()));
  }
}

TEST_CASE("gdb attaches to a node of a paused run") {
  if (!can_use_gdb()) {
    return;
  }
  LiveRun run(one_seat_topology, {"--pause-at", "2s", "--nodes", "1"});
  REQUIRE(run.reaches_pause());
  const GdbSession gdb({"orrery lps", "orrery lp main-1", "orrery lp router", "orrery clock"},
                       {"-p", std::to_string(run.nodes().at(0))}, run.folder());
  if (gdb["orrery lps"].find("There is no simulation:") != std::string::npos) {
    MESSAGE("skipped, since this system does not let gdb attach to a process");
    return;
  }
  CHECK_CONTAINS(gdb["orrery lps"], "\nmain-1 NER 1.800200000 ");
  CHECK_CONTAINS(gdb["orrery lp main-1"], "\n 1 decoding 100 ");
  CHECK_CONTAINS(gdb["orrery lp router"], "It runs on host local");
  CHECK_CONTAINS(gdb["orrery clock"], "The clock is on the first host");
  run.tell("resume");
  CHECK(run.process().wait().status == 0);
}

TEST_CASE("a breakpoint and a pause both happen, whichever is first") {
  if (!can_use_gdb()) {
    return;
  }
  const std::string expected = result_of(one_seat_topology);
  for (const std::string place : {"0s:router", "1s:main-1", "2s", "4s:results"}) {
    CAPTURE(place);
    const ScratchFolder folder;
    folder.write("topology.yaml", one_seat_topology);
    Process gdb(joined({"gdb", "-batch", "-nx", "-readnever", "-ex", "run", "-ex", "continue"},
                       under_gdb({"run", "topology.yaml", "--out", "out", "--control", "control",
                                  "--pause-at", "2s", "--break-at", place})),
                folder.path());
    REQUIRE(eventually([&] {
      const Finished table = run_orrery({"inspect", folder.path("control"), "--json"});
      return table.status == 0 && table.json().at("paused").text() == "true";
    }));
    run_orrery({"resume", folder.path("control")});
    const std::string said = gdb.wait().err;
    CHECK_CONTAINS(said, "paused at 2.000000000 s");
    CHECK_CONTAINS(said, "stopped at ");
    CHECK(result_text_in(folder, "out") == expected);
  }
}

TEST_CASE("a breakpoint that cannot work is refused") {
  const ScratchFolder folder;
  const std::string topology = folder.write("topology.yaml", one_seat_topology);
  for (const auto& [place, cause] : {std::pair("1s", "needs a debugger"),
                                     {"1s:ruoter", "'router'"},
                                     {"1s:main-1", "main-1 runs on host"},
                                     {"soon:router", "cannot be 'soon'"}}) {
    const Finished run = run_orrery({"run", topology, "--nodes", "1", "--break-at", place});
    CHECK(run.status == 2);
    CHECK_CONTAINS(run.err, cause);
  }
}

}  // namespace
}  // namespace orrery::test
