#include <doctest/doctest.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>
#include <sstream>

#include "base/document.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

using Words = std::vector<std::string>;

Words small_run(const Words& more, const std::string& command = "run") {
  Words words{command, "--model", "llama-3.1-8b", "--machine", "h100-sxm"};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

Words names_in(const std::string& folder) {
  Words names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

const Words result_files{"metrics.prom",  "report.html", "requests.csv",
                         "resolved.yaml", "run.json",    "summary.json"};

TEST_CASE("every example topology runs as it stands") {
  for (const std::string& name : names_in(source_path("topologies"))) {
    if (!name.ends_with(".yaml")) {
      continue;
    }
    CAPTURE(name);
    const Finished run = run_orrery({"run", source_path("topologies/" + name)}, "/");
    CHECK(run.status == 0);
    CHECK(run.err.empty() != (name.starts_with("plan-") || name == "sweep.yaml"));
    CHECK_CONTAINS(run.out, "============ Serving Benchmark Result ============\n");
    const bool has_failures =
        run.out.find("Failed requests:                         0\n") == std::string::npos;
    CHECK(has_failures == (name == "retry-storm.yaml"));
    CHECK_CONTAINS(run.out, "-----Time per Output Token (excl. 1st token)------\n");
    CHECK_CONTAINS(run.out, "KV cache:");
    CHECK_CONTAINS(run.out, "By provenance");
  }
}

TEST_CASE("flags mean what the file's keys mean, and win over them") {
  const ScratchFolder folder;
  folder.write("sub/t.csv", "arrived_at,num_prefill_tokens,num_decode_tokens\n0,900,40\n2,70,9\n");
  folder.write(
      "sub/t.yaml",
      "model: llama-3.1-8b\nmachine: h100-sxm\ntraffic: {trace: t.csv, speedup: 2}\n"
      "engines:\n  main: {tensor-parallel-size: 2, async_scheduling: no}\nslo: {ttft: 1s}");
  const Finished from_file = run_orrery({"run", "sub/t.yaml", "--json"}, folder.path());
  CHECK(from_file.json().at("total_input_tokens").text() == "970");
  CHECK(run_orrery(small_run({"--trace", "sub/t.csv", "--speedup=2", "-tp", "2", "--ttft", "1s",
                              "--no-async_scheduling", "--json"}),
                   folder.path())
            .out == from_file.out);

  folder.write("t.csv", "arrived_at,num_prefill_tokens,num_decode_tokens\n0,5,5\n");
  const Finished changed = run_orrery(
      {"run", "--set", "traffic.trace=t.csv", "sub/t.yaml", "--tensor-parallel-size", "4", "--set",
       "engines.main.replicas=3", "--set", "engines.spare={}", "--out", "out"},
      folder.path());
  CHECK_CONTAINS(changed.out, "main: 3 x TP 4 on h100-sxm (12 GPUs)");
  CHECK_CONTAINS(changed.out, "spare: 1 x TP 4");
  CHECK_CONTAINS(changed.out, "Total input tokens:                      5\n");
  // The engine's default is the only one, and the result says what it was.
  const Node pool = read_document(folder.path("out/resolved.yaml")).at("engines").at("main");
  CHECK(pool.at("max_num_seqs").text() == "1024");
  CHECK(pool.at("async_scheduling").text() == "false");
}

TEST_CASE("a map on the command line needs no spaces") {
  const auto result_of = [](const Words& more) {
    Words words = small_run({"--requests", "9", "--json"});
    words.insert(words.end(), more.begin(), more.end());
    const Finished run = run_orrery(words);
    CHECK_MESSAGE(run.status == 0, run.err);
    return run.out;
  };
  const std::string spaced = result_of({"--input-tokens", "{min: 5, max: 90}"});
  CHECK(result_of({"--input-tokens", "{min:5,max:90}"}) == spaced);
  CHECK(result_of({"--set", "traffic={input_tokens:{min:5,\"max\":90}}"}) == spaced);
  result_of({"--speculative", "{num_speculative_tokens:2,acceptance_length:2}"});
  CHECK_CONTAINS(run_orrery(small_run({"--set", "router={policy:'a:b'}"})).err, "cannot be 'a:b'");
}

TEST_CASE("--out writes its files, and resolved.yaml replays to the same bytes") {
  const ScratchFolder folder;
  const Finished run = run_orrery(small_run(
      {"--num-prompts", "3", "--request-rate", "2", "--burstiness", "inf", "--output-tokens", "1",
       "--json", "--out", folder.path("a/b"), "--timeline", folder.path("grants.csv")}));
  CHECK(names_in(folder.path("a/b")) == result_files);
  CHECK(run.out == folder.read("a/b/summary.json"));
  const Words rows = lines_of(folder.read("a/b/requests.csv"));
  REQUIRE(rows.size() == 4);
  CHECK(rows[0] ==
        "id,arrival_s,replica,input_tokens,output_tokens,cached_tokens,queue_ms,ttft_ms,tpot_ms,"
        "e2el_ms,preemptions,outcome,class,conversation,turn,attempts");
  const std::string ttft_ms = std::to_string(as_number(run.json().at("mean_ttft_ms")).value());
  CHECK(rows[3] == "2,1.500000000,main-0,1024,1,0,0.000000," + ttft_ms + ",," + ttft_ms +
                       ",0,completed,,,1,1");

  const Words grants = lines_of(folder.read("grants.csv"));
  CHECK(std::ranges::count(grants, "traffic,0.000000000,inf,0.000000000,0,rule") == 1);
  CHECK(read_document(folder.path("a/b/run.json")).at("grants").text() ==
        std::to_string(grants.size() - 1));

  run_orrery(
      {"run", folder.path("a/b/resolved.yaml"), "--threads", "2", "--out", folder.path("c")});
  CHECK(folder.read("c/summary.json") == run.out);
  CHECK(folder.read("c/requests.csv") == folder.read("a/b/requests.csv"));
}

TEST_CASE("a pool's name stays text in requests.csv") {
  const ScratchFolder folder;
  run_orrery(
      small_run({"--requests", "1", "--set", R"(engines={'=a,"b"': {}})", "--out", folder.path()}));
  CHECK_CONTAINS(folder.read("requests.csv"), R"(,"'=a,""b""-0",1024,)");
}

TEST_CASE("check sizes the memory, and refuses what does not fit with a remedy that works") {
  const Words large{"check", "--model", "llama-3.1-70b", "--machine", "h100-sxm", "--json"};
  const Finished refused = run_orrery(large);
  CHECK(refused.status == 2);
  CHECK(refused.json().at("fits").text() == "false");
  CHECK_CONTAINS(refused.err, "tensor_parallel_size");

  Words wide = large;
  wide.insert(wide.end(), {"-tp", "4", "--requests", "1", "--policy", "least-outstanding"});
  const Node checked = run_orrery(wide).json();
  CHECK(checked.at("lps").children().size() == 4);
  std::map<std::string, std::string> lookaheads_s;
  for (const Node& channel : checked.at("channels").children()) {
    lookaheads_s[channel.at("kind").text()] = channel.at("lookahead_s").text();
  }
  CHECK(lookaheads_s["load"] == "0.001");
  wide[0] = "run";
  CHECK(to_yaml(run_orrery(wide).json().at("memory")) == to_yaml(checked.at("memory")));
}

TEST_CASE("list names what ships") {
  const Finished list = run_orrery({"list"});
  for (const char* const name : {"h100-sxm", "mi300x", "llama-3.1-70b", "qwen3-32b", "vllm"}) {
    CHECK_CONTAINS(list.out, std::string("\n  ") + name + " ");
  }
}

TEST_CASE("bad input exits with 2, prints no result, and leaves an earlier one whole") {
  const ScratchFolder folder;
  REQUIRE(run_orrery(small_run({"--requests", "2", "--out", folder.path()})).status == 0);
  const std::string earlier = folder.read("requests.csv");
  const auto refusal = [&](Words words) {
    words.insert(words.end(), {"--out", folder.path()});
    const Finished run = run_orrery(small_run(words));
    CHECK(run.status == 2);
    CHECK(run.out == "");
    CHECK(names_in(folder.path()) == result_files);
    CHECK(folder.read("requests.csv") == earlier);
    return run.err;
  };
  CHECK_CONTAINS(refusal({"--requests", "2", "--rate", "0"}), "--rate: traffic.rate cannot be '0'");
  CHECK_CONTAINS(refusal({"--replica", "2"}), "Did you mean '--replicas'?");
  CHECK_CONTAINS(refusal({"--requests", "2", "--threads", "0"}), "from 1 to 1024");
  CHECK_CONTAINS(refusal({"--requests", "2", "--timeline", "/dev/full"}), "No space left");
  // This one fails in the middle of the run.
  CHECK_CONTAINS(
      refusal({"--requests", "2", "--policy", "least-outstanding", "--signal-delay", "3652.5d"}),
      "10 years");
}

TEST_CASE("an output never replaces the trace") {
  const ScratchFolder folder;
  const std::string trace = "arrived_at,num_prefill_tokens,num_decode_tokens\n0,5,5\n";
  const std::string path = folder.write("requests.csv", trace);
  CHECK(run_orrery(small_run({"--trace", path, "--out", folder.path()})).status == 2);
  CHECK(run_orrery(small_run({"--trace", path, "--timeline", path})).status == 2);
  CHECK(folder.read("requests.csv") == trace);
  CHECK(run_orrery(small_run({"--requests", "1", "--out", folder.path("b"), "--timeline",
                              folder.path("b/run.json")}))
            .status == 2);
  // Standard output is a file here, which must get the result as well.
  const Finished shared = run_orrery(small_run({"--requests", "1", "--timeline", "/dev/stdout"}));
  CHECK(shared.out.starts_with("lp,time_s,"));
  CHECK_CONTAINS(shared.out, "Serving Benchmark Result");
}

TEST_CASE("Ctrl-C writes what has ended, marked as incomplete") {
  const ScratchFolder folder;
  Process run(orrery_command(
      small_run({"--requests", "1e9", "--concurrency", "8", "--out", folder.path()})));
  const std::string draft = folder.path(".requests.csv." + std::to_string(run.id()));
  REQUIRE(eventually(
      [&] { return std::filesystem::exists(draft) && std::filesystem::file_size(draft) > 0; }));
  CHECK_FALSE(std::filesystem::exists(folder.path("requests.csv")));
  kill(run.id(), SIGINT);
  CHECK(run.wait().status == 130);
  CHECK(names_in(folder.path()) == result_files);
  const Node summary = read_document(folder.path("summary.json"));
  CHECK(summary.at("complete").text() == "false");
  CHECK(as_integer(summary.at("completed")) ==
        std::ssize(lines_of(folder.read("requests.csv"))) - 1);
}

TEST_CASE("the layer check finds a wall clock and a stray CAF header") {
  const ScratchFolder tree;
  for (const char* const name : {"actors/spec", "actors/cost", "actors/clock", "actors/cluster",
                                 "cli", "schema", "tests", "tools"}) {
    tree.write(std::string(name) + "/empty.cpp", "");
  }
  const auto check = [&](const std::string& code) {
    tree.write("actors/lp/lp.cpp", code);
    return Process({source_path("scripts/check-layers"), tree.path()}).wait();
  };
  CHECK(check("Time clock = context.now();").status == 0);
  CHECK_CONTAINS(check("auto t = std::chrono::steady_clock::now();").err, "no wall clock");
  CHECK_CONTAINS(check(std::string("#include ") + "<caf/all.hpp>").err, "may include CAF");
  CHECK(check("auto t = time(nullptr);").status == 1);
}

TEST_CASE("--machine takes a list of fragments, as the key does") {
  const std::string list = "[h100-sxm]";
  const auto run_on = [](const Words& machine) {
    Words words{"run", "--model", "llama-3.1-8b", "--requests", "1", "--json"};
    words.insert(words.end(), machine.begin(), machine.end());
    return run_orrery(words).out;
  };
  CHECK_CONTAINS(run_on({"--machine", list}), "\"completed\": 1,");
  CHECK(run_on({"--machine", list}) == run_on({"--set", "machine=" + list}));
}

}  // namespace
}  // namespace orrery::test
