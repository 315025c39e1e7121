#include <doctest/doctest.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "base/document.hpp"
#include "build_info.hpp"
#include "tests/support/live_run.hpp"

// The shipped H100 has hops of 0.1 ms. A request makes two on its way to a replica, and one back.

namespace orrery::test {
namespace {

const std::string extended = std::string(build_info::build_folder) + "/tests/cli/extended-orrery";

/// Evenly spaced requests of 100 tokens in and 11 out: the one with id n is sent at (n + 1) / rate.
std::string even_topology(int requests, int rate, const std::string& more = "") {
  return "model: llama-3.1-8b\nmachine: h100-sxm\ntraffic: {requests: " + std::to_string(requests) +
         ", rate: " + std::to_string(rate) +
         ", burstiness: inf, input_tokens: 100, output_tokens: 11}\n" + more;
}

/// A prefix for `LiveRun` that puts `program` in place of the built `orrery`.
std::vector<std::string> in_place_of_orrery(const std::string& program) {
  return {"sh", "-c", R"(shift; exec "$0" "$@")", program};
}

/// Starts a program that attaches to a paused run, and waits until it has.
std::unique_ptr<Process> attach_own(const LiveRun& run, std::vector<std::string> command) {
  REQUIRE(run.reaches_pause());
  const std::size_t lps_before = run.table().at("lps").children().size();
  command.push_back(run.control());
  auto attached = std::make_unique<Process>(command);
  REQUIRE(eventually([&] {
    return run.table().at("lps").children().size() > lps_before || is_gone(attached->id());
  }));
  return attached;
}

std::string result_after_resuming(LiveRun& run, Process& attached) {
  run.tell("resume");
  const Finished finished = run.process().wait();
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  CHECK(attached.wait().status == 0);
  return run.result();
}

/// `PROGRAM run` on the topology, with `--out` in `folder`.
Finished run_with(const std::string& program, const ScratchFolder& folder,
                  const std::string& topology, const std::vector<std::string>& flags) {
  std::vector<std::string> command{program,  "run",   folder.write("t.yaml", topology),
                                   "--json", "--out", folder.path("out")};
  command.insert(command.end(), flags.begin(), flags.end());
  return Process(command).wait();
}

TEST_CASE("a user's LPs exchange data, and take over from a pool that is detached") {
  LiveRun run(even_topology(30, 10), {"--pause-at", "950ms"});
  const auto attached = attach_own(run, {extended, "lp", "asker"});
  CHECK(run.tell("detach", {"main"}).status == 0);
  const std::string result = result_after_resuming(run, *attached);
  // 20 ms to the peer and 30 ms back, with the first token 10 ms before the last.
  CHECK_CONTAINS(result, "\n9,1.000000000,own-0,100,11,0,0.000000,40.300000,1.000000,50.300000,");
  CHECK_CONTAINS(result, "\n10,1.100000000,own-1,100,11,0,0.000000,40.300000,1.000000,50.300000,");
  CHECK_CONTAINS(result, "\"completed\": 30,");
  CHECK_CONTAINS(run_orrery({"run", run.folder().path("out/resolved.yaml")}).err,
                 "this program has no kind of LP 'own'");
}

TEST_CASE("a user's daemon timers and data come while a run lasts, and do not keep it going") {
  for (const char* const behaviour : {"ticker", "bouncer"}) {
    LiveRun run(even_topology(5, 1), {"--pause-at", "500ms"});
    const auto attached = attach_own(run, {extended, "lp", behaviour});
    run.tell("detach", {"main"});
    const std::string result = result_after_resuming(run, *attached);
    // They come at 1.5 s, 2.5 s and so on.
    CHECK_CONTAINS(result, "\n0,1.000000000,own-0,100,11,0,0.000000,0.300000,");
    CHECK_CONTAINS(result, "\n4,5.000000000,own-0,100,11,0,0.000000,4.300000,");
    CHECK_CONTAINS(result, "\"duration\": 5.0043,");
  }
}

TEST_CASE("a user's LPs that serve no request change no result") {
  LiveRun run(even_topology(5, 1), {"--pause-at", "500ms"});
  const auto attached = attach_own(run, {extended, "lp", "bystander"});
  CHECK(run.tell("inspect", {"own-1", "--json"}).json().at("values").find("first_draw") != nullptr);
  CHECK(result_after_resuming(run, *attached) == result_of(even_topology(5, 1)));
}

TEST_CASE("a user's LPs drain when they are detached in full flight") {
  for (const std::string behaviour : {"asker", "ticker"}) {
    LiveRun run("model: llama-3.1-8b\nmachine: h100-sxm\ntraffic: {requests: 1e9, concurrency: 6}",
                {"--pause-at", "1s"});
    const auto attached = attach_own(run, {extended, "lp", behaviour});
    run.tell("resume");
    const auto own = [&] { return run.tell("inspect", {"own-0", "--json"}).json(); };
    REQUIRE(eventually([&] { return as_number(own().at("now_s")) > 30; }));
    CHECK(run.tell("detach", {"own"}).status == 0);
    CHECK(eventually([&] {
      const Node state = own();
      return state.at("outstanding").text() == "0" &&
             (behaviour == "asker" || state.at("state").text() == "ended");
    }));
    const Node first = run.tell("inspect", {"own-0", "--json"}).json().at("values");
    const Node second = run.tell("inspect", {"own-1", "--json"}).json().at("values");
    CHECK(
        (behaviour == "asker" || first.at("first_draw").text() != second.at("first_draw").text()));
    kill(run.process().id(), SIGINT);
    CHECK(run.process().wait().status == 130);
    CHECK(attached->wait().status == 0);
  }
}

TEST_CASE("a user's LP that breaks a rule ends the run, which says how and gives no result") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"twice", "own-0, at 0.200200000 s, completed request 1, which it never received or has"},
      {"hushed", "completed request 999, which it never received"},
      {"early", "a first token at 0.200199999 s, before it arrived at 0.200200000 s"},
      {"late", "a first token at 0.200200001 s, after its last"},
      {"past", "set a timer for 0.200199999 s, which is in the past"},
      {"spin", "keeps setting timers for the present"},
      {"hasty", "sent data with a delay of 0.019000000 s"},
      {"self", "sent data to member 0, which is not one of its peers"},
      {"throws", "threw an exception: out of credit"},
      {"forgets", "the LPs of 'own' never completed 1 of their requests"}};
  for (const auto& misuse : cases) {
    LiveRun run(even_topology(2, 10), {"--pause-at", "1ms"});
    const auto attached = attach_own(run, {extended, "lp", misuse.first});
    run.tell("resume");
    const Finished finished = run.process().wait();
    CHECK(finished.status == 2);
    CHECK_CONTAINS(finished.err, misuse.second);
    CHECK(!std::filesystem::exists(run.folder().path("out/summary.json")));
    if (const Finished own = attached->wait(); misuse.first != "forgets") {
      CHECK(own.status == 2);
      CHECK_CONTAINS(own.err, misuse.second);
    }
  }
}

TEST_CASE("a user's kind that cannot join is refused, and the run goes on") {
  LiveRun run(even_topology(5, 10), {"--pause-at", "1ms"});
  REQUIRE(run.reaches_pause());
  const auto refusal = [&](const std::string& behaviour) {
    const Finished finished = Process({extended, "lp", behaviour, run.control()}).wait();
    CHECK(finished.status == 2);
    return finished.err;
  };
  CHECK_CONTAINS(refusal("unmade"), "the maker of own-0 returned no LP");
  CHECK_CONTAINS(refusal("instant"), "has a peer_lookahead that is not from 1 ns");
  run.tell("resume");
  CHECK(run.process().wait().status == 0);
  CHECK(run.result() == result_of(even_topology(5, 10)));
  CHECK_CONTAINS(refusal("asker"), "has finished");
}

TEST_CASE("a user's LPs run alone, to the same end on any threads") {
  const auto alone = [](const std::string& behaviour, const std::string& threads) {
    const Finished finished = Process({extended, "alone", behaviour, threads}).wait();
    return std::to_string(finished.status) + " " + finished.err;
  };
  for (const char* const threads : {"1", "3"}) {
    CHECK_CONTAINS(alone("relay", threads), "0 info: finished at 20.000000000 s, after ");
    CHECK_CONTAINS(alone("juggler", threads), "0 info: finished at 2.000000000 s, after ");
  }
  CHECK_CONTAINS(alone("hasty", "2"), "2 error: own-0, at 0.000000000 s, sent data with a delay");
  CHECK_CONTAINS(alone("unmade", "2"), "2 error: the maker of own-3 returned no LP");
  CHECK_CONTAINS(alone("server", "1"), "2 error: the kind 'own' serves requests");
  CHECK_CONTAINS(alone("relay", "0"), "2 error: a run cannot have 0 threads");
}

TEST_CASE("a user's policy sees the replicas that are present, and their load") {
  const std::string fleet = even_topology(
      200, 100, "engines: {a: {replicas: 2}, b: {leaves_at: 505ms}, c: {joins_at: 1005ms}}");
  const ScratchFolder folder;
  REQUIRE(run_with(extended, folder, fleet, {"--policy", "emptiest"}).status == 0);
  CHECK(folder.read("out/summary.json") + folder.read("out/requests.csv") ==
        result_of(fleet, {"--policy", "least-outstanding"}));
  CHECK_CONTAINS(run_orrery({"run", folder.path("out/resolved.yaml")}).err, "'emptiest'");

  REQUIRE(run_with(extended, folder, fleet, {"--policy", "last"}).status == 0);
  for (const char* const row : {",0.500000000,b-0,", ",0.510000000,a-1,", ",1.010000000,c-0,"}) {
    CHECK_CONTAINS(folder.read("out/requests.csv"), row);
  }
  CHECK_CONTAINS(run_with(extended, folder, fleet, {"--policy", "beyond"}).err,
                 "the router policy 'beyond' picked index 3 for request 0, but the last is 2");
}

TEST_CASE("a user's kind of LP is a pool on any host, whose steps its cost source prices") {
  const ScratchFolder folder;
  const std::string topology =
      even_topology(2, 1, "engines: {own: {lp_kind: stepper, cost_source: short}}\n");
  const std::vector<std::string> flags{"--output-tokens", "5"};
  const Finished run = run_with(extended, folder, topology, flags);
  REQUIRE_MESSAGE(run.status == 0, run.err);
  // The prompt takes 7 ms, and the decode steps have contexts of 101 to 104.
  CHECK(as_number(run.json().at("mean_ttft_ms")).value() == doctest::Approx(7.3));
  CHECK(as_number(run.json().at("mean_itl_ms")).value() == doctest::Approx(1.025));
  CHECK(as_integer(run.json().at("cost").at("steps")) == 10);
  CHECK(run_with(extended, folder, folder.read("out/resolved.yaml"), {"--nodes", "1"}).out ==
        run.out);
  CHECK_CONTAINS(run_with(extended, folder, topology, {"--model", "llama-3.1-70b"}).err,
                 "pool 'own': ");
}

TEST_CASE("a user's scheduling policy orders the queue, on any host") {
  const ScratchFolder folder;
  const std::string topology =
      even_topology(4, 100, "engines: {main: {scheduling_policy: newest, max_num_seqs: 1}}\n");
  REQUIRE(run_with(extended, folder, topology, {"--nodes", "1"}).status == 0);
  // The first takes 11 steps of over 5 ms, in which the other three arrive.
  const std::string rows = folder.read("out/requests.csv");
  CHECK(rows.find("\n0,") < rows.find("\n3,"));
  CHECK(rows.find("\n3,") < rows.find("\n2,"));
  CHECK(rows.find("\n2,") < rows.find("\n1,"));
  CHECK_CONTAINS(run_orrery({"run", folder.path("out/resolved.yaml")}).err,
                 "this program has no scheduling policy 'newest'");
}

TEST_CASE("the flags that need Python say so") {
  CHECK_CONTAINS(run_orrery({"run", "--plugin", "mine.py"}).err, "needs the Python package");
  CHECK_CONTAINS(run_orrery({"spec", "probe", "--gpu"}).err, "needs the Python package");
}

TEST_CASE("a user's cost source prices steps first, on any host, and its refusals are counted") {
  const ScratchFolder folder;
  const std::string topology = even_topology(2, 1, "engines: {main: {cost_source: short}}\n");
  const Finished run = run_with(extended, folder, topology, {});
  REQUIRE_MESSAGE(run.status == 0, run.err);
  // Each request has one prompt step, and decode steps with contexts of 101 to 110.
  const Node cost = run.json().at("cost");
  CHECK(as_integer(cost.at("steps")) == 22);
  CHECK(as_integer(cost.at("refused_steps")) == 10);
  CHECK(as_number(cost.at("seconds_by_species").at("measured")) == 0.014);
  CHECK(as_number(cost.at("seconds_by_species").at("interpolated")) == 0.0103);
  const Node& refusal = cost.at("refusals").children().at(0);
  CHECK(refusal.at("source").text() == "short");
  CHECK(refusal.at("reason").text() == "the context is too long");
  CHECK(as_integer(refusal.at("count")) == 10);

  const std::string resolved = folder.read("out/resolved.yaml");
  CHECK(run_with(extended, folder, resolved, {"--nodes", "1"}).out == run.out);
  CHECK_CONTAINS(run_orrery({"run", folder.path("out/resolved.yaml")}).err,
                 "this program has no cost source 'short'");
  const std::string plain_node =
      "hosts: [{name: first}, {name: far, lps: [main], start: [" + orrery_command({})[0] + "]}]";
  CHECK_CONTAINS(run_with(extended, folder, topology + plain_node, {"--allow-start-commands"}).err,
                 "host far: this program has no cost source 'short'");
  CHECK_CONTAINS(run_with(extended, folder, topology, {"--on-refusal", "abort"}).err,
                 "a step was refused by short: the context is too long");

  const auto price = [&](const std::string& context) {
    return Process({extended, "cost", "price", folder.path("t.yaml"), "--decodes", "1", "--context",
                    context})
        .wait()
        .out;
  };
  CHECK_CONTAINS(price("100"), "1.0000  100.0%  interpolated via short");
  CHECK_CONTAINS(price("106"), "refused(short: the context is too long) -> ");
}

TEST_CASE("steps that a user's source declines cost what they would without it") {
  const ScratchFolder folder;
  const std::string topology = even_topology(100, 50);
  const std::string plain = result_of(topology);
  for (const char* const source : {"never", "wordy"}) {
    const Node cost =
        run_with(extended, folder, topology, {"--cost-source", source}).json().at("cost");
    CHECK(plain.ends_with(folder.read("out/requests.csv")));
    CHECK(as_number(cost.at("refused_second_fraction")) == 1);
    std::int64_t declined = 0;
    for (const Node& refusal : cost.at("refusals").children()) {
      declined += as_integer(refusal.at("count")).value();
    }
    CHECK(as_integer(cost.at("steps")) == declined);
    CHECK(cost.at("refusals").children().size() <= 33);
  }
}

TEST_CASE("an invalid answer from a user's cost source is an error") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"mute", "declined a step without a reason"},
      {"empty", "needs at least one term"},
      {"free", "the step takes no time"},
      {"negative", "'mlp' is negative or not finite"},
      {"nan", "'mlp' is negative or not finite"},
      {"unknown", "gave the unknown term 'mpl'"},
      {"drifting", "gave two prices for one batch"},
      {"shrot", "Did you mean 'short'?"}};
  for (const auto& invalid : cases) {
    const Finished run =
        run_with(extended, ScratchFolder(), even_topology(1, 1), {"--cost-source", invalid.first});
    CHECK(run.status == 2);
    CHECK_CONTAINS(run.err, "cost source '" + invalid.first + "'");
    CHECK_CONTAINS(run.err, invalid.second);
  }
}

/// Installs Orrery, moves it to `folder`/moved, and compiles the examples there against it alone.
/// Then removes its copy of the configs, which no program may need.
void install_with_examples(const ScratchFolder& folder) {
  const Finished built = Process({"sh", "-ec", R"sh(
      meson install -C "$0" --no-rebuild --quiet --destdir "$PWD/stage"
      mv "$(dirname "$(dirname "$(find stage -type f -name orrery)")")" moved
      if grep -rnE 'caf/|caf::|capnp' moved/include; then exit 1; fi
      flags=$(PKG_CONFIG_PATH=$(dirname "$(find "$PWD" -name orrery.pc)") pkg-config --cflags --libs orrery)
      c++ -std=c++20 -Wall -Wextra -Werror moved/share/orrery/examples/hosted_api.cpp $flags -o hosted-api &
      c++ -std=c++20 -Wall -Wextra -Werror moved/share/orrery/examples/my_orrery.cpp $flags -o my-orrery
      c++ -std=c++20 -Wall -Wextra -Werror moved/share/orrery/examples/size_fleet.cpp $flags -o size-fleet
      wait $!
      rm -r moved/share/orrery/configs)sh",
                                  build_info::build_folder},
                                 folder.path())
                             .wait();
  REQUIRE_MESSAGE(built.status == 0, built.out, built.err);
}

TEST_CASE("the examples build against an installed Orrery that has been moved, and run") {
#ifdef __SANITIZE_ADDRESS__
  MESSAGE("skipped: a sanitized library links only with flags that users do not give");
  return;
#endif
  const ScratchFolder folder;
  install_with_examples(folder);
  const std::string mine = folder.path("my-orrery");
  for (const std::string& program : {folder.path("moved/bin/orrery"), mine}) {
    CHECK_CONTAINS(Process({program, "list"}).wait().out, "llama-3.1-8b");
    CHECK(Process({program, "check", folder.path("moved/share/orrery/topologies/llama-70b.yaml")})
              .wait()
              .status == 0);
  }

  CHECK_CONTAINS(Process({folder.path("size-fleet")}).wait().out, "That meets the SLO.");

  // Ten decode steps of 5 ms, plus 1 µs for each token of contexts from 101 to 110.
  const Finished priced =
      run_with(mine, folder, even_topology(1, 1), {"--cost-source", "straight-line"});
  CHECK(as_number(priced.json().at("mean_tpot_ms")).value() == doctest::Approx(5.1055));

  // All ten are sent before one has ended, so the ninth and the tenth overflow.
  LiveRun run(even_topology(10, 1000, "router: {policy: overflow}"), {"--pause-at", "1us"},
              in_place_of_orrery(mine));
  const auto api = attach_own(run, {folder.path("hosted-api")});
  const std::string result = result_after_resuming(run, *api);
  CHECK_CONTAINS(result, "\n7,0.008000000,main-0,");
  CHECK_CONTAINS(result,
                 "\n8,0.009000000,api-0,100,11,0,0.000000,400.300000,20.000000,600.300000,");
  CHECK_CONTAINS(result,
                 "\n9,0.010000000,api-0,100,11,0,0.000000,400.300000,20.000000,600.300000,");
}

}  // namespace
}  // namespace orrery::test
