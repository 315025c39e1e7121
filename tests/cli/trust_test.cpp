// What Orrery runs, and whom it works with.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "build_info.hpp"
#include "cluster/control/control_file.hpp"
#include "cluster/control/guest.hpp"
#include "tests/support/live_run.hpp"

namespace orrery::test {
namespace {

constexpr const char* trusting_topology =
    "model: llama-3.1-8b\nmachine: h100-sxm\nslo: {ttft: 40ms}\n"
    "traffic: {requests: 4, rate: 8, input_tokens: 500, output_tokens: 2}\n";

/// A topology whose second host leaves a file behind when it is started.
struct StartingFolder : ScratchFolder {
  StartingFolder() {
    write("plain.yaml", trusting_topology);
    write("t.yaml", trusting_topology + ("hosts: " + hosts));
    write("bench.json", R"({"num_prompts": 2, "completed": 2, "request_rate": "inf",
      "total_input_tokens": 600, "total_output_tokens": 40, "output_throughput": 200.0,
      "max_concurrency": null, "mean_ttft_ms": 25.0, "mean_tpot_ms": 8.0})");
  }

  bool has_run() const { return std::filesystem::remove(path("ran")); }

  std::string hosts = fmt::format(
      R"([{{name: a}}, {{name: b, lps: [main], start: [sh, -c, ': >ran; exec "$0" "$@"', '{}']}}])",
      orrery_command({})[0]);
};

TEST_CASE("no command runs a start command without the flag, and each shows it") {
  const StartingFolder folder;
  for (std::vector<std::string> words : std::vector<std::vector<std::string>>{
           {"run", "t.yaml", "--out", "out"},
           {"run", "plain.yaml", "--set", "hosts=" + folder.hosts},
           {"plan", "t.yaml", "--search", "seed=1"},
           {"compare", "t.yaml", "bench.json"},
           {"calibrate", "t.yaml", "bench.json"}}) {
    CAPTURE(words[0]);
    const Finished refused = run_orrery(words, folder.path());
    CHECK(refused.status == 2);
    CHECK_CONTAINS(refused.err, "host 'b' would run: sh -c \": >ran; exec ");
    CHECK_CONTAINS(refused.err, "--allow-start-commands");
    CHECK_FALSE(folder.has_run());
    words.emplace_back("--allow-start-commands");
    run_orrery(words, folder.path());
    CHECK(folder.has_run());
  }
}

TEST_CASE("a file cannot give the consent, nor bring hosts in through a search") {
  const StartingFolder folder;
  folder.write("consents.yaml", folder.read("t.yaml") + "\nallow_start_commands: true");
  folder.write("searches.yaml", trusting_topology + ("search: {hosts: [" + folder.hosts + "]}"));
  CHECK(run_orrery({"run", "consents.yaml"}, folder.path()).status == 2);
  CHECK(run_orrery({"plan", "searches.yaml"}, folder.path()).status == 2);
  CHECK(run_orrery({"run", "t.yaml", "--set", "hosts=null"}, folder.path()).status == 0);
  CHECK_FALSE(folder.has_run());
}

TEST_CASE("check shows a start command whole, whatever else is wrong, and does not run it") {
  const StartingFolder folder;
  for (const char* const model : {"llama-3.1-8b", "llama-3.1-405b", "no-such-model"}) {
    std::vector<std::string> words{"check", "t.yaml", "--model", model, "--allow-start-commands"};
    CHECK_CONTAINS(run_orrery(words, folder.path()).out, "host 'b': sh -c \": >ran; exec ");
    words.back() = "--json";
    CHECK_CONTAINS(run_orrery(words, folder.path()).json().at("start_commands").at("b").text(),
                   "/orrery node -");
  }
  const std::string long_word(500, 'x');
  CHECK_CONTAINS(
      run_orrery({"check", "plain.yaml", "--set",
                  R"(hosts=[{name: a}, {name: b, start: ["one\r\e[2K", )" + long_word + "]}]"},
                 folder.path())
          .out,
      R"("one\r\x1b[2K" )" + long_word + " node -\n");
  CHECK_FALSE(folder.has_run());
}

TEST_CASE("names from a user's files stay text in serve.sh") {
  const StartingFolder folder;
  const std::string odd = R"("a\n: >ran\n'$(: >ran)' `: >ran`")";
  folder.write("model.yaml", "schema_version: 1\nname: " + odd + R"(
layers: 4
hidden_size: 1024
attention_heads: 8
kv_heads: 8
head_dim: 128
gated_mlp: true
intermediate_size: 4096
vocab_size: 32000
tied_embeddings: false
max_context_tokens: 2048
dtype: bfloat16
)");
  std::string machine = run_orrery({"spec", "merge", "h100-sxm"}).out;
  const std::string name = "\nname: h100-sxm";
  folder.write("machine.yaml", machine.replace(machine.find(name), name.size(), "\nname: " + odd));
  const Finished plan = run_orrery({"plan", "plain.yaml", "--model", "model.yaml", "--machine",
                                    "machine.yaml", "--search", "seed=1", "--out", "out"},
                                   folder.path());
  REQUIRE_MESSAGE(plan.status == 0, plan.err);
  std::filesystem::permissions(folder.write("bin/vllm", "#!/bin/sh\necho \"$1\"\n"),
                               std::filesystem::perms::owner_all);
  CHECK(Process({"env", "PATH=bin", "MODEL=m", "/bin/sh", "out/serve.sh"}, folder.path())
            .wait()
            .out == "serve\n");
  CHECK_FALSE(folder.has_run());
}

TEST_CASE("a run turns away every command of another build of its own version") {
  LiveRun run(trusting_topology, {"--pause-at", "0s"});
  REQUIRE(run.reaches_pause());
  CHECK_CONTAINS(own_version(), build_info::source_digest);
  const std::string other = std::string(build_info::version) + ", build 0123456789abcdef";
  Guest guest(load_ticket(run.control()), 1);
  using Kind = Control::Kind;
  for (const Kind kind : {Kind::serve, Kind::attach, Kind::inspect, Kind::resume}) {
    CHECK_CONTAINS(refusal_of([&] { guest.request({.kind = kind, .version = other}); }),
                   own_version() + ", and cannot work with Orrery '" + other + "'");
  }
  CHECK(run.table().at("paused").text() == "true");
}

TEST_CASE("the build's digest follows the schema, sources and configs, and nothing else") {
  const ScratchFolder folder;
  const auto digest_of = [&](const std::string& root) {
    const Finished made =
        Process({source_path("scripts/digest-sources"), root, "out", "deps"}, folder.path()).wait();
    REQUIRE_MESSAGE(made.status == 0, made.err);
    return folder.read("out");
  };
  const std::vector<std::string> sources{"meson.build",
                                         "actors/lp/a.cpp",
                                         "cli/b.hpp",
                                         "include/c.hpp",
                                         "schema/d.capnp",
                                         "sdk/e.cpp",
                                         "subprojects/f/meson.build",
                                         "base/g.cpp",
                                         "jobs/h.cpp",
                                         "configs/models/i.yaml"};
  for (const std::string& name : sources) {
    folder.write("one/" + name, name);
    folder.write("the other/" + name, name);
  }
  folder.write("the other/docs/a.md", "");
  folder.write("the other/cli/.#b.hpp", "");
  std::string digest = digest_of(folder.path("one"));
  CHECK(digest_of(folder.path("the other")) == digest);
  CHECK_CONTAINS(folder.read("deps"), "/the\\ other/schema/d.capnp ");
  for (const std::string& name : sources) {
    folder.write("one/" + name, "changed");
    const std::string before = std::exchange(digest, digest_of(folder.path("one")));
    CHECK(digest != before);
  }
}

}  // namespace
}  // namespace orrery::test
