// No command loses a file of the user's or a complete result, or says where the user keeps things.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <map>

#include "base/document.hpp"
#include "tests/support/live_run.hpp"

namespace orrery::test {
namespace {

namespace fs = std::filesystem;
using OutWords = std::vector<std::string>;

constexpr const char* quick_topology =
    "model: llama-3.1-8b\nmachine: h100-sxm\nslo: {ttft: 40ms}\n"
    "traffic: {requests: 20, rate: 5, input_tokens: 500, output_tokens: 2}\n";

struct Workplace : ScratchFolder {
  Workplace() {
    write("t.yaml", quick_topology);
    write("p.yaml", quick_topology + std::string("search: {}\n"));
  }

  Finished orrery(const OutWords& words) const { return run_orrery(words, path()); }
  Finished run() const { return orrery({"run", "t.yaml", "--out", "out"}); }
  Finished plan(const std::string& ttft = "40ms") const {
    return orrery({"plan", "p.yaml", "--out", "out", "--ttft", ttft});
  }
  bool has(const std::string& name) const { return fs::exists(path(name)); }

  /// The files directly in a folder, by name.
  std::map<std::string, std::string> files_in(const std::string& name) const {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::directory_iterator(path(name))) {
      if (entry.is_regular_file()) {
        files[entry.path().filename()] = read_file(entry.path());
      }
    }
    return files;
  }
};

/// A run into `out` that is well under way, and would not end by itself.
struct EndlessRun : Process {
  explicit EndlessRun(const Workplace& here, OutWords words = {})
      : Process(command(std::move(words)), here.path()),
        draft(here.path(fmt::format("out/.requests.csv.{}", id()))) {
    REQUIRE(eventually([&] { return fs::exists(draft) && fs::file_size(draft) > 0; }));
  }

  static OutWords command(OutWords words) {
    words.insert(words.begin(), {"run", "t.yaml", "--requests", "1e9", "--rate", "inf",
                                 "--concurrency", "8", "--out", "out"});
    return orrery_command(words);
  }

  Finished end_by(int signal) {
    kill(id(), signal);
    return wait();
  }

  std::string draft;
};

TEST_CASE("an interrupted run leaves a complete result and its recordings, and goes beside them") {
  const Workplace here;
  const OutWords recordings{"--timeline", "grants.csv", "--trace-out", "steps.json"};
  REQUIRE(here.orrery({"run", "t.yaml", "--out", "out", "--timeline", "grants.csv", "--trace-out",
                       "steps.json"})
              .status == 0);
  const auto complete = here.files_in("out");
  const std::string recorded = here.read("grants.csv") + here.read("steps.json");
  const Finished interrupted = EndlessRun(here, recordings).end_by(SIGINT);
  CHECK(interrupted.status == 130);
  CHECK_CONTAINS(interrupted.err, "the result is in out/incomplete");
  CHECK(here.files_in("out") == complete);
  CHECK(here.files_in("out/incomplete").size() == complete.size());
  CHECK_CONTAINS(here.read("out/incomplete/summary.json"), "\"complete\": false");
  CHECK(here.read("grants.csv") + here.read("steps.json") == recorded);
  CHECK((here.has("grants.incomplete.csv") && here.has("steps.incomplete.json")));

  // The next takes its place, and a complete result clears it away.
  EndlessRun(here).end_by(SIGTERM);
  CHECK_FALSE(here.has("out/incomplete-2"));
  SUBCASE("alone") {
    here.run();
    CHECK_FALSE(here.has("out/incomplete"));
  }
  SUBCASE("beside a file of the user's") {
    here.write("out/incomplete/notes.txt", "mine");
    here.run();
    CHECK(here.files_in("out/incomplete") ==
          std::map<std::string, std::string>{{"notes.txt", "mine"}});
  }
  SUBCASE("unless it is the input") {
    here.orrery({"run", "out/incomplete/resolved.yaml", "--requests", "3", "--out", "out"});
    CHECK(here.files_in("out/incomplete").size() == complete.size());
  }
}

TEST_CASE("an interrupted run spares a complete plan, and a user's own folder named incomplete") {
  const Workplace here;
  REQUIRE(here.plan().status == 0);
  const auto complete = here.files_in("out");
  here.write("out/incomplete/requests.csv", "mine");
  EndlessRun(here).end_by(SIGINT);
  CHECK(here.files_in("out") == complete);
  CHECK(here.has("out/incomplete-2/summary.json"));
  here.run();
  CHECK(here.read("out/incomplete/requests.csv") == "mine");
}

TEST_CASE("a run that loses a node leaves a complete result") {
  LiveRun run(quick_topology, {"--nodes", "1", "--pause-at", "2s"});
  REQUIRE(run.reaches_pause());
  const ScratchFolder& folder = run.folder();
  const Finished complete = run_orrery(
      {"run", folder.write("t.yaml", quick_topology), "--json", "--out", folder.path("out")});
  kill(run.nodes().at(0), SIGKILL);
  CHECK(run.process().wait().status == 3);
  CHECK(folder.read("out/summary.json") == complete.out);
  CHECK_CONTAINS(folder.read("out/incomplete/summary.json"), "\"complete\": false");
}

TEST_CASE("an interrupted plan leaves a complete one, and its own files say that it is partial") {
  const Workplace here;
  REQUIRE(here.plan().status == 0);
  const auto complete = here.files_in("out");
  CHECK((complete.at("serve.sh") + complete.at("winner.yaml")).find("partial") ==
        std::string::npos);
  const std::string long_plan = R"(echo $$ >pid; exec "$ORRERY" plan t.yaml --threads 1 --out out )"
                                "--search traffic.requests=20,9000000";
  Process terminal({"env", "SHELL=/bin/sh", "ORRERY=" + orrery_command({})[0], "script", "-qfec",
                    long_plan, "screen"},
                   here.path());
  REQUIRE(eventually([&] {
    return here.has("screen") &&
           here.read("screen").find("1 of 2 candidates searched") != std::string::npos;
  }));
  kill(std::stoi(here.read("pid")), SIGINT);
  CHECK(terminal.wait().status == 130);
  CHECK(here.files_in("out") == complete);
  CHECK(here.read("out/incomplete/serve.sh").starts_with("#!/bin/sh\n# INCOMPLETE"));
  CHECK_CONTAINS(here.read("out/incomplete/winner.yaml"), "partial search");
  CHECK(here.orrery({"check", "out/incomplete/winner.yaml"}).status == 0);
}

TEST_CASE("outside a result folder, a name that is taken is refused") {
  for (const auto& [command, names] : std::map<std::string, OutWords>{
           {"run", {"requests.csv", "metrics.prom", "resolved.yaml", "run.json", "summary.json"}},
           {"plan", {"serve.sh", "winner.yaml", "report.html", "plan.json"}}}) {
    for (const std::string& name : names) {
      const Workplace here;
      here.write(name, R"({"schema_version": 1, "complete": true})");
      const auto before = here.files_in("");
      const Finished refused = here.orrery({command, "p.yaml", "--ttft", "1ms", "--out", "."});
      CHECK(refused.status == 2);
      CHECK_CONTAINS(refused.err, name + ": would be overwritten");
      CHECK(here.files_in("") == before);
    }
  }
}

TEST_CASE("a result replaces neither a file that is no part of the earlier one, nor a link's") {
  const Workplace here;
  REQUIRE(here.plan().status == 0);
  here.write("out/requests.csv", "mine");
  CHECK(here.run().status == 2);
  fs::rename(here.path("out/requests.csv"), here.path("mine"));
  CHECK(here.run().status == 0);
  fs::remove(here.path("out/run.json"));
  fs::create_symlink("../mine", here.path("out/run.json"));
  CHECK(here.run().status == 2);
  fs::remove(here.path("out/serve.sh"));
  fs::create_symlink("../mine", here.path("out/serve.sh"));
  CHECK(here.plan().status == 0);
  CHECK(here.read("out/serve.sh") == "mine");
}

TEST_CASE("a name that is taken while the run goes on is left alone too") {
  LiveRun run(quick_topology, {"--pause-at", "1s"});
  run.folder().write("out/report.html", "mine");
  run.tell("resume");
  CHECK(run.process().wait().status == 0);
  CHECK(run.folder().read("out/report.html") == "mine");
  CHECK_CONTAINS(run.folder().read("out/new/summary.json"), "\"completed\": 20");
}

TEST_CASE("a plan replaces or removes serve.sh and winner.yaml only if they are as it wrote them") {
  const Workplace here;
  REQUIRE(here.plan().status == 0);
  fs::permissions(here.path("out/serve.sh"), fs::perms::owner_all);
  const std::string script = here.read("out/serve.sh") + "echo mine\n";
  CHECK(here.plan("41ms").err.find("kept") == std::string::npos);
  CHECK_CONTAINS(here.read("out/winner.yaml"), "ttft: 41ms");
  CHECK(fs::status(here.path("out/serve.sh")).permissions() == fs::perms::owner_all);

  here.write("out/serve.sh", script);
  CHECK_CONTAINS(here.plan("42ms").err, "This plan's is serve.sh.new");
  CHECK_CONTAINS(here.read("out/serve.sh.new"), "vllm serve");
  CHECK_CONTAINS(here.read("out/winner.yaml"), "ttft: 42ms");
  CHECK(here.plan("1ms").status == 0);
  CHECK_FALSE((here.has("out/winner.yaml") || here.has("out/serve.sh.new")));

  here.write("out/winner.yaml", "version: 1\n");
  here.plan();
  here.plan("1ms");
  CHECK(here.read("out/serve.sh") == script);
  CHECK(here.read("out/winner.yaml") == "version: 1\n");
}

TEST_CASE("a killed run's drafts are cleared, but not a live run's, nor a user's hidden files") {
  const Workplace here;
  const OutWords mine{"out/.summary.json.20250101", "out/.requests.csv.1", "out/.notes"};
  for (const std::string& name : mine) {
    here.write(name, "mine");
  }
  EndlessRun live(here, {"--trace-out", "out/steps.json"});
  kill(live.id(), SIGSTOP);
  const std::size_t with_drafts = here.files_in("out").size();
  REQUIRE(with_drafts == mine.size() + 7);
  REQUIRE(here.run().status == 0);
  CHECK(here.files_in("out").size() == with_drafts + 6);
  live.end_by(SIGKILL);
  REQUIRE(here.run().status == 0);
  CHECK(here.files_in("out").size() == mine.size() + 6);
  CHECK(std::ranges::all_of(mine, [&](const std::string& name) { return here.has(name); }));
}

TEST_CASE("a killed run's drafts are cleared also where the file system keeps no sticky bit") {
  const Workplace here;
  EndlessRun(here).end_by(SIGKILL);
  for (const auto& entry : fs::directory_iterator(here.path("out"))) {
    fs::permissions(entry, fs::perms::sticky_bit, fs::perm_options::remove);
  }
  REQUIRE(here.run().status == 0);
  CHECK(here.files_in("out").size() == 6);
}

TEST_CASE("a run removes its control file only while that is still its own") {
  for (const int signal : {SIGINT, SIGKILL}) {
    LiveRun run(quick_topology, {"--pause-at", "1s"});
    REQUIRE(run.reaches_pause());
    const pid_t sweeper =
        std::stoi(read_file(fmt::format("/proc/{0}/task/{0}/children", run.process().id())));
    run.folder().write("control", "mine");
    kill(run.process().id(), signal);
    run.process().wait();
    REQUIRE(eventually([&] { return is_gone(sweeper); }));
    CHECK(run.folder().read("control") == "mine");
  }
}

/// A user whose trace, checkpoint and calibration are in their home folder.
struct PrivateHome : Workplace {
  PrivateHome() {
    std::string rows = "arrived_at,num_prefill_tokens,num_decode_tokens\n";
    for (int row = 0; row < 100; ++row) {
      rows += fmt::format("{},500,2\n", row * 0.7);
    }
    write("someone/data/t.csv", rows);
    write("someone/weights/config.json", R"({"model_type": "llama", "num_hidden_layers": 4,
      "hidden_size": 1024, "num_attention_heads": 8, "intermediate_size": 4096,
      "vocab_size": 32000, "max_position_embeddings": 2048, "torch_dtype": "bfloat16"})");
    write(
        "someone/fit.yaml",
        fmt::format("schema_version: 1\nname: h100-sxm\nhost: {{cores: 20}}\nprovenance: {{method: "
                    "assumed, overrides: [host], notes: Read from {}/a.log by hand.}}",
                    home));
  }

  Finished at_home(OutWords words, const std::string& folder) const {
    words.insert(words.begin(),
                 {"env", "-u", "XDG_STATE_HOME", "HOME=" + home, orrery_command({})[0]});
    Finished finished = Process(words, folder).wait();
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return finished;
  }

  /// Runs and plans into `out`, with every file named by its absolute path.
  Finished fill(const std::string& out, const std::string& folder) const {
    OutWords words{"plan",   "--model", home + "/weights", "--trace", home + "/data/t.csv",
                   "--ttft", "40ms",    "--json",          "--out",   path(out)};
    const std::string machine = fmt::format("[h100-sxm, '{}/fit.yaml']", home);
    OutWords plan = words;
    plan.insert(plan.end(), {"--search", "machine=[" + machine + "]", "--search",
                             "traffic.trace=" + home + "/data/t.csv"});
    at_home(plan, folder);
    words[0] = "run";
    words.insert(words.end(), {"--machine", machine});
    return at_home(words, folder);
  }

  std::string home = path("someone");
};

TEST_CASE("no file of a result names the home folder or an absolute path, and each still replays") {
  const PrivateHome here;
  for (const auto& [out, folder] :
       {std::pair<std::string, std::string>("someone/out", here.home), {"elsewhere/out", "/"}}) {
    const Finished run = here.fill(out, folder);
    const auto files = here.files_in(out);
    CHECK(files.size() == 9);
    for (const auto& file : files) {
      CAPTURE(file.first);
      CHECK(file.second.find("someone") == std::string::npos);
      CHECK(file.second.find(fs::path(here.path()).filename().string()) == std::string::npos);
    }
    const std::string copy = here.write("a/b/copy.yaml", files.at("resolved.yaml"));
    for (const std::string& resolved : {here.path(out + "/resolved.yaml"), copy}) {
      CHECK(here.at_home({"run", resolved, "--json"}, "/").out == run.out);
    }
    CHECK_CONTAINS(here.at_home({"run", here.path(out + "/winner.yaml"), "--json"}, "/").out,
                   "\"slo_met\": true");
  }
  CHECK_CONTAINS(here.read("elsewhere/out/serve.sh"), "vllm serve \"$MODEL\"");
}

TEST_CASE("a result that moves with its trace and checkpoint finds them, for anybody") {
  const PrivateHome here;
  const Finished run = here.fill("someone/out", here.home);
  fs::rename(here.home, here.path("moved"));
  CHECK(here.orrery({"run", "moved/out/resolved.yaml", "--json"}).out == run.out);
  fs::permissions(here.write("bin/vllm", "#!/bin/sh\necho \"$2\"\n"), fs::perms::owner_all);
  CHECK(Process({"env", "PATH=bin", "/bin/sh", "moved/out/serve.sh"}, here.path()).wait().out ==
        fs::canonical(here.path("moved/weights")).string() + "\n");
}

}  // namespace
}  // namespace orrery::test
