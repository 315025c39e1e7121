#include <dlfcn.h>
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>

#include "base/document.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

constexpr const char* on_h100 = " --model llama-3.1-8b --machine h100-sxm ";

bool has_asan() {
  return dlsym(RTLD_DEFAULT, "__asan_init") != nullptr;
}

/// ASan reserves terabytes of addresses, so it cannot run under a cap on them.
bool can_cap_memory() {
  return !has_asan();
}

struct CappedFolder : ScratchFolder {
  /// Runs a line of shell, in which `orrery` has 20 s of CPU and 1 GB of addresses.
  Finished shell(const std::string& line) const {
    const std::string caps = can_cap_memory() ? "ulimit -t 20 -v 1000000" : "ulimit -t 60";
    return Process({"bash", "-c", caps + R"(; orrery() { "$0" "$@"; }; set -o pipefail; )" + line,
                    orrery_command({})[0]},
                   path())
        .wait();
  }

  std::string refusal(const std::string& line) const {
    const Finished finished = shell(line);
    CHECK_MESSAGE(finished.status == 2, line, " said: ", finished.err.substr(0, 300));
    return finished.err;
  }

  std::map<std::string, std::string> files_in(const std::string& folder) const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(path(folder))) {
      files[entry.path().filename()] = read_file(entry.path());
    }
    return files;
  }
};

/// `{}` in the pattern stands for the count so far.
std::string numbered_text(std::string_view pattern, int count) {
  std::string text;
  for (int number = 0; number < count; ++number) {
    text += fmt::format(fmt::runtime(pattern), number);
  }
  return text;
}

#ifdef __x86_64__
TEST_CASE("only a run that uses the network needs its libraries" * doctest::skip(has_asan())) {
  const CappedFolder folder;
  // The loader finds these empty files first.
  for (const char* library : {"libssl.so.3", "libcrypto.so.3", "libcaf_io.so.0.17.6"}) {
    folder.write(library, "");
  }
  const std::string run = "LD_LIBRARY_PATH=. orrery run --requests 2" + std::string(on_h100);
  CHECK(folder.shell(run).status == 0);
  CHECK_CONTAINS(folder.refusal(run + "--nodes 1"), "cannot load the network libraries: ./lib");
}
#endif

TEST_CASE("deep nesting and aliases are refused before they take the memory") {
  const CappedFolder folder;
  folder.write("deep.json", "{\"a\":" + std::string(8 << 20, '['));
  CHECK_CONTAINS(folder.refusal("orrery check deep.json"), "nested more than 64 deep");
  CHECK_CONTAINS(folder.refusal(fmt::format("orrery compare {} deep.json", on_h100)),
                 "deep.json: nested more than 64 deep");
  // Four million empty lists, which would be under 16 MiB with no space between them.
  std::string lists = "&a0 [[], [], [], []]";
  for (int level = 1; level <= 10; ++level) {
    lists += fmt::format(", &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]", level, level - 1);
  }
  folder.write("bomb.yaml", "machine: h100-sxm\nmodel: {a: [" + lists + "]}");
  CHECK_CONTAINS(folder.refusal("orrery check bomb.yaml"), "once its aliases are expanded");
}

TEST_CASE("a file of 16 MiB is refused for millions of values, but not for commas in its text") {
  const CappedFolder folder;
  const auto repeated = [](std::string_view part) {
    std::string text(part);
    while (text.size() < max_document_bytes / 2) {
      text += text;
    }
    return text + text.substr(0, text.size() - 1024);
  };
  const std::string items = repeated("1,");
  for (const std::string& text : {"[" + items + "1]", "- [[]," + items, repeated("- 1\n")}) {
    folder.write("t.yaml", text);
    CHECK_CONTAINS(folder.refusal("orrery check t.yaml"), "more than 1000000 keys and values");
  }
  const std::string rows = items.substr(0, 2'200'000);
  CHECK(parse_document("a: [1]\nrows: |\n " + rows + "\n", "f").at("rows").text().size() ==
        rows.size() + 1);
}

TEST_CASE("a file of endless faults gives only the first of them") {
  const CappedFolder folder;
  const std::string head = "model: llama-3.1-8b\nmachine: h100-sxm\nslo: {ttft: 1s}\n";
  for (const std::string& faults : {numbered_text("k{}: 1\n", 999), numbered_text("k: {}\n", 999),
                                    "failures:\n" + numbered_text("- {}\n", 999)}) {
    folder.write("t.yaml", head + faults);
    const std::string errors = folder.refusal("orrery check t.yaml");
    CHECK(std::ranges::count(errors, '\n') == 2 * 201);
    CHECK_CONTAINS(errors, "more faults follow the 200 above");
  }
  folder.write("t.yaml", head + "search:\n" + numbered_text("  k{}: [1]\n", 1001));
  CHECK_CONTAINS(folder.refusal("orrery plan t.yaml"), "search has more than 1000 keys");
}

TEST_CASE("a billion of anything, and an endless line, are refused in little memory") {
  const CappedFolder folder;
  const auto refusal = [&](const char* command, const char* flags) {
    return folder.refusal(std::string("orrery ") + command + on_h100 + flags);
  };
  CHECK_CONTAINS(refusal("run", "--requests 1 --replicas 1e9"), "at most 99997");
  CHECK_CONTAINS(refusal("check", "--set engines.main.autoscale.max_replicas=1e9"), "100000");
  CHECK_CONTAINS(refusal("plan", "--ttft 1s --search engines.main.replicas=1e9"), "at most 99997");
  CHECK_CONTAINS(refusal("run", "--requests 1 --nodes 1e9"), "from 0 to 255");
  CHECK_CONTAINS(refusal("run", "--requests 1e9"), "more than 5,000,000 requests");
  CHECK_CONTAINS(refusal("run", "--duration 1s --concurrency 1e9 --turns 2"), "at one instant");
  CHECK_CONTAINS(refusal("compare", "<(tr '\\0' a </dev/zero)"), "not valid JSON at byte 1");
  if (can_cap_memory()) {
    CHECK_CONTAINS(refusal("run", "--requests 1 --threads 1024"), "refuses to start more threads");
  }
}

TEST_CASE("under any cap on addresses, a run on nodes gives its result or names the limit") {
  if (!can_cap_memory()) {
    return;
  }
  const CappedFolder folder;
  const std::string run =
      fmt::format("timeout 60 \"$0\" run --json --requests 5 --replicas 2 --threads 2 {}", on_h100);
  const std::string expected = folder.shell(run).out;
  for (int megabytes = 100; megabytes <= 400; megabytes += 25) {
    const Finished capped =
        folder.shell(fmt::format("ulimit -s 8192 -v {}000; {} --nodes 2", megabytes, run));
    INFO(megabytes, " MB: ", capped.err);
    if (capped.status == 0) {
      CHECK(capped.out == expected);
    } else {
      CHECK(capped.status <= 3);
      CHECK_CONTAINS(capped.err, "'ulimit -v'");
    }
  }
}

TEST_CASE("a write that fails is named, and leaves earlier files as they were") {
  const CappedFolder folder;
  folder.write("steps.csv", read_file(source_path("tests/fuzz/cases/prices/steps.csv")));
  const std::string plan =
      "plan --ttft 1ns --requests 2 --output-tokens 2 --search engines.main.replicas=1";
  folder.write("out/file", "earlier");
  for (const std::string& command : {plan, std::string("run --requests 1")}) {
    REQUIRE(
        Process({"sh", "-c", "\"$0\" " + command + " --out out" + on_h100, orrery_command({})[0]},
                folder.path())
            .wait()
            .status == 0);
  }
  const auto earlier = folder.files_in("out");
  for (const std::string& command :
       {"run --requests 2 --out out" + std::string(on_h100), plan + " --out out" + on_h100,
        "run --requests 2 --trace-out out/file" + std::string(on_h100),
        "cost import steps.csv -o out/file" + std::string(on_h100),
        std::string("spec merge h100-sxm -o out/file")}) {
    // The pipe takes the message past the limit on files.
    CHECK_CONTAINS(folder.refusal("(ulimit -f 0; orrery " + command + ") 2>&1 | cat >&2"),
                   "cannot be written: File too large");
    CHECK(folder.files_in("out") == earlier);
  }
  CHECK_CONTAINS(folder.refusal("orrery spec merge h100-sxm -o steps.csv/a"), "Not a directory");
  CHECK_CONTAINS(folder.refusal("exec 3> >(:); wait $!; orrery list >&3"), "Broken pipe");
}

TEST_CASE("a kill leaves an earlier result whole, and Ctrl-C is heard while a long run starts") {
  const CappedFolder folder;
  const std::string earlier = run_orrery({"run", "--model", "llama-3.1-8b", "--machine", "h100-sxm",
                                          "--requests", "1", "--json", "--out", folder.path("out")})
                                  .out;
  for (const int signal : {SIGKILL, SIGINT}) {
    // Drawing so many bursty gaps takes minutes.
    Process run(
        orrery_command({"run", "--model", "llama-3.1-8b", "--machine", "h100-sxm", "--requests",
                        "1e9", "--rate", "8", "--burstiness", "0.5", "--out", folder.path("out")}));
    const std::string draft = folder.path("out/.summary.json." + std::to_string(run.id()));
    REQUIRE(eventually([&] { return std::filesystem::exists(draft); }));
    const rlimit cpu_s{8, 8};
    prlimit(run.id(), RLIMIT_CPU, &cpu_s, nullptr);
    kill(run.id(), signal);
    CHECK(run.wait().status == 128 + signal);
    CHECK(folder.read("out/summary.json") == earlier);
  }
  const Node summary = read_document(folder.path("out/incomplete/summary.json"));
  CHECK(summary.at("complete").text() == "false");
  CHECK(summary.at("completed").text() == "0");
}

}  // namespace
}  // namespace orrery::test
