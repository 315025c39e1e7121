#include <doctest/doctest.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "base/document.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

using PlanWords = std::vector<std::string>;

constexpr const char* small_plan = R"(
model: llama-3.1-70b
machine: h100-sxm
traffic: {requests: 300, input_tokens: {min: 500, max: 1500}, output_tokens: {min: 5, max: 35}}
slo: {ttft: 500ms, tpot: 50ms}
)";

/// A topology file in a folder, and commands on it.
struct PlanCase {
  explicit PlanCase(const std::string& more, const std::string& start = small_plan) {
    folder.write("t.yaml", start + more);
  }

  Finished orrery(const std::string& command, PlanWords flags = {}) const {
    flags.insert(flags.begin(), {command, "t.yaml"});
    return run_orrery(flags, folder.path());
  }

  Node plan(PlanWords flags = {}) const {
    flags.emplace_back("--json");
    const Finished finished = orrery("plan", flags);
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return finished.json();
  }

  /// Whether a plain run of the candidate meets the SLO.
  bool meets(const Node& candidate, PlanWords flags) const {
    flags.emplace_back("--json");
    for (const Node& value : candidate.at("set").children()) {
      flags.insert(flags.begin(), {"--set", value.key() + "=" + value.text()});
    }
    return as_boolean(orrery("run", flags).json().at("slo_met")).value();
  }

  ScratchFolder folder;
};

double figure_in(const Node& map, const char* key) {
  return as_number(map.at(key)).value();
}

const Node& best_of(const Node& plan) {
  return plan.at("candidates").children().at(0);
}

std::string times(const Node& number, double factor) {
  return fmt::format("{}", as_number(number).value() * factor);
}

/// 240 requests, at a mean of two a second.
std::string plan_trace() {
  std::string rows = "arrived_at,num_prefill_tokens,num_decode_tokens\n";
  for (int row = 0; row < 240; ++row) {
    rows += fmt::format("{},{},{}\n", row == 0 ? 0 : (row / 2 + 1), 500 + row * 37 % 1000,
                        5 + row % 20);
  }
  return rows;
}

constexpr const char* plan_on_trace = R"(
model: llama-3.1-70b
machine: h100-sxm
traffic: {trace: t.csv}
slo: {ttft: 500ms, tpot: 50ms}
)";

TEST_CASE("a run of a plan's candidate meets the SLO at max_rate, and misses it at a fifth more") {
  const PlanCase file("search: {engines.main.tensor_parallel_size: [1, 3, 4, 8]}");
  const Node plan = file.plan({"--out", "out", "--price-per-gpu-hour", "2.5"});
  const std::vector<Node>& candidates = plan.at("candidates").children();
  REQUIRE(candidates.size() == 2);
  for (const Node& candidate : candidates) {
    CHECK(file.meets(candidate, {"--rate", candidate.at("max_rate").text()}));
    CHECK_FALSE(file.meets(candidate, {"--rate", times(candidate.at("max_rate"), 1.2)}));
    const double gpus = figure_in(candidate, "gpus");
    CHECK(gpus == figure_in(candidate.at("set"), "engines.main.tensor_parallel_size"));
    // An answer has 20 tokens on average.
    CHECK(figure_in(candidate, "cost_per_million_output_tokens") ==
          doctest::Approx(2.5 * gpus / (3600 * 20 * figure_in(candidate, "max_rate")) * 1e6)
              .epsilon(0.08));
  }
  CHECK(figure_in(candidates[0], "max_rate") / figure_in(candidates[0], "gpus") >
        figure_in(candidates[1], "max_rate") / figure_in(candidates[1], "gpus"));
  CHECK(candidates[0].at("max_rate_by_seed").children().size() == 5);
  CHECK(plan.at("ruled_out").children().at(0).at("reason").text() == "does_not_fit");
  CHECK(plan.at("ruled_out").children().at(1).at("reason").text() == "invalid");
  CHECK(to_yaml(read_document(file.folder.path("out/plan.json"))) == to_yaml(plan));

  const std::string winner = file.folder.path("out/winner.yaml");
  const Node rerun = run_orrery({"run", winner, "--json"}).json();
  CHECK(figure_in(rerun, "slo_attainment") == figure_in(candidates[0], "slo_attainment"));
  CHECK(run_orrery({"run", winner, "--json", "--rate", times(candidates[0].at("max_rate"), 1.2)})
            .json()
            .at("slo_met")
            .text() == "false");
  CHECK_CONTAINS(file.orrery("check", {"-tp", "4"}).err, "search is not used");
}

TEST_CASE("a plan of a few requests does not pass a rate that a long run cannot keep up") {
  const PlanCase file("engines: {main: {tensor_parallel_size: 4, max_num_seqs: 4}}\nsearch: {}");
  const PlanWords loose{"--requests", "20", "--ttft", "1s", "--tpot", "1s"};
  const Node best = best_of(file.plan(loose));
  const double rate = figure_in(best, "max_rate");
  const Node flood = file.orrery("run", {"--requests", "2000", "--json"}).json();
  CHECK(rate < figure_in(flood, "request_throughput"));
  PlanWords overload = loose;
  overload.insert(overload.end(), {"--rate", times(flood.at("request_throughput"), 1.05)});
  CHECK(file.meets(best, overload));
}

TEST_CASE("a plan for a target has the fewest replicas that serve it") {
  const PlanCase file("engines: {main: {tensor_parallel_size: 4, replicas: 50}}\nsearch: {}");
  const Node best = best_of(file.plan({"--target-rate", "25"}));
  const double replicas = figure_in(best.at("set"), "engines.main.replicas");
  CHECK(figure_in(best, "gpus") == 4 * replicas);
  CHECK(file.meets(best, {"--rate", "25"}));
  CHECK_FALSE(file.meets(
      best, {"--rate", "25", "--set", fmt::format("engines.main.replicas={}", replicas - 1)}));

  const Node listed = file.plan({"--target-rate", "25", "--search", "engines.main.replicas=1"});
  CHECK(listed.at("winner").is_null());
  CHECK(listed.at("ruled_out").children().at(0).at("reason").text() == "below_target");
}

TEST_CASE("a plan of conversations counts their starts, and outlasts them") {
  const PlanCase file("engines: {main: {tensor_parallel_size: 4}}\nsearch: {}");
  const Node plan = file.plan({"--turns", "3", "--think-time", "5s", "--requests", "60"});
  const double rate = figure_in(best_of(plan), "max_rate");
  CHECK(figure_in(best_of(plan), "goodput_per_gpu") == doctest::Approx(3 * rate / 4).epsilon(1e-3));
  // Each has two pauses.
  CHECK(figure_in(best_of(plan), "requests") / 3 / rate > 8 * 10);
  CHECK_CONTAINS(plan.at("answer").text(), "conversations/s");
}

TEST_CASE("a plan counts no refused request as goodput, and says what it ignored or refused") {
  const PlanCase file(
      "engines: {main: {tensor_parallel_size: 4, max_model_len: 1470}}\nsearch: {}");
  const Node plan = file.plan({"--out", "out"});
  const Node run = run_orrery({"run", file.folder.path("out/winner.yaml"), "--json"}).json();
  const double failed = figure_in(run, "failed");
  REQUIRE(failed > 0);
  CHECK(figure_in(best_of(plan).at("failures"), "exceeds_max_model_len") == failed);
  CHECK(figure_in(best_of(plan), "goodput_per_gpu") ==
        doctest::Approx(figure_in(best_of(plan), "max_rate") / 4 *
                        (1 - failed / figure_in(best_of(plan), "requests"))));
  const Finished told =
      file.orrery("plan", {"--price-per-gpu-hour", "2", "--price-per-gpu-hour", "h100=9"});
  CHECK_CONTAINS(told.out, fmt::format("It fails {} of them as exceeds_max_model_len", failed));
  CHECK_CONTAINS(told.err, "names 'h100', which no candidate uses");
}

TEST_CASE("a plan of a trace is the same on any threads, and on a node that is sent the files") {
  const PlanCase file("search: {engines.main.tensor_parallel_size: [4, 8]}", plan_on_trace);
  file.folder.write("t.csv", plan_trace());
  REQUIRE(Process({"gzip", "t.csv"}, file.folder.path()).wait().status == 0);
  std::filesystem::rename(file.folder.path("t.csv.gz"), file.folder.path("t.csv"));
  const Finished alone = file.orrery("plan", {"--json", "--threads", "1"});
  const Node best = best_of(alone.json());
  CHECK(figure_in(best, "max_rate") == doctest::Approx(2 * figure_in(best, "max_speedup")));
  CHECK(file.meets(best, {"--speedup", best.at("max_speedup").text()}));
  CHECK_FALSE(file.meets(best, {"--speedup", times(best.at("max_speedup"), 1.2)}));
  CHECK(file.orrery("plan", {"--json", "--threads", "3"}).out == alone.out);

  const std::string scratch =
      std::filesystem::path(file.folder.write("tmp/keep", "")).parent_path();
  const Finished spread = file.orrery(
      "plan",
      {"--json", "--threads", "1", "--allow-start-commands", "--set",
       fmt::format("hosts=[{{name: a}}, {{name: b, start: [env, -C, /, 'TMPDIR={}', '{}']}}]",
                   scratch, orrery_command({})[0])});
  CHECK(spread.out == alone.out);
  CHECK_CONTAINS(spread.err, " on b\n");
  CHECK(spread.err.find(" 0 on b") == std::string::npos);
}

bool comes_to_hold(const ScratchFolder& folder, const std::string& name, const std::string& part) {
  return eventually([&] {
    return std::filesystem::exists(folder.path(name)) &&
           folder.read(name).find(part) != std::string::npos;
  });
}

TEST_CASE("a plan outlives a node that dies or freezes") {
  const PlanCase file("engines: {main: {tensor_parallel_size: 4}}\nsearch: {seed: [1, 2]}");
  const std::string alone = file.orrery("plan", {"--json"}).out;
  for (const int signal : {SIGKILL, SIGSTOP}) {
    const ScratchFolder scratch;
    PlanWords command =
        orrery_command({"plan", file.folder.path("t.yaml"), "--json", "--threads", "1", "--control",
                        "c", "--set", "hosts=[{name: a}, {name: b, start: manual}]"});
    command.insert(command.begin(), {"sh", "-c", R"(exec "$@" 2>log)", "sh"});
    Process plan(command, scratch.path());
    REQUIRE(comes_to_hold(scratch, "log", "waiting for host b"));
    const Process node({"env", "TMPDIR=" + scratch.path(), orrery_command({})[0], "node", "c"},
                       scratch.path());
    REQUIRE(comes_to_hold(scratch, "log", "every host has joined"));
    kill(node.id(), signal);
    const Finished finished = plan.wait();
    CHECK(finished.status == 0);
    CHECK(finished.out == alone);
  }
}

TEST_CASE("a plan shows its progress, and Ctrl-C keeps the searches that are done") {
  const PlanCase file(
      "engines: {main: {tensor_parallel_size: 4}}\nsearch: {traffic.requests: [300, 9000000]}");
  Process terminal({"env", "SHELL=/bin/sh", "ORRERY=" + orrery_command({})[0], "script", "-qfec",
                    R"(echo $$ >pid; exec "$ORRERY" plan t.yaml --threads 1 --out out)", "screen"},
                   file.folder.path());
  REQUIRE(comes_to_hold(file.folder, "screen", "50%  1 of 2 candidates searched"));
  kill(std::stoi(file.folder.read("pid")), SIGINT);
  CHECK(terminal.wait().status == 130);
  const Node plan = read_document(file.folder.path("out/plan.json"));
  CHECK(plan.at("complete").text() == "false");
  CHECK(figure_in(best_of(plan).at("set"), "traffic.requests") == 300);
  CHECK(plan.at("not_searched").children().size() == 1);
  CHECK(std::filesystem::exists(file.folder.path("out/winner.yaml")));
}

/// What the winner's script gives the server, a word to a line.
std::string served_words(const PlanCase& file, const PlanWords& arguments) {
  for (const char* const program : {"bin/vllm", "bin/python3"}) {
    chmod(file.folder.write(program, "#!/bin/sh\nprintf '%s\\n' \"$@\"\n").c_str(), 0700);
  }
  PlanWords command{"env", "PATH=bin", "MODEL=the model", "/bin/sh", "out/serve.sh"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return Process(command, file.folder.path()).wait().out;
}

TEST_CASE("the winner's script gives the engine its settings, and names stay text") {
  const std::string odd = "it's $(a) `b`; c";
  const PlanCase file("search: {}");
  file.folder.write(odd + "/config.json", R"({"architectures": ["LlamaForCausalLM"],
    "model_type": "llama", "num_hidden_layers": 32, "hidden_size": 4096, "num_attention_heads": 32,
    "num_key_value_heads": 8, "intermediate_size": 14336, "vocab_size": 128256,
    "max_position_embeddings": 8192, "torch_dtype": "bfloat16"})");
  file.plan({"--out", "out", "--model", odd, "-tp", "2", "--quantization", "fp8", "--max-num-seqs",
             "4", "--ttft", "60ms", "--no-enable-prefix-caching"});
  const std::string vllm = served_words(file, {"--port", "1"});
  CHECK_CONTAINS(vllm, odd + "\n--tensor-parallel-size\n2\n--quantization\nfp8\n");
  CHECK_CONTAINS(vllm, "\n--max-model-len\n8192\n--max-num-seqs\n4\n");
  CHECK_CONTAINS(vllm, "\n--no-enable-prefix-caching\n--async-scheduling\n--port\n1\n");

  file.plan({"--out", "out", "--engine", "sglang", "--ttft", "400ms", "-tp", "4",
             "--kv-cache-dtype", "fp8", "--set",
             "engines={\"" + odd + "\": {role: prefill}, d: {role: decode}}"});
  const std::string sglang = served_words(file, {odd});
  CHECK_CONTAINS(sglang, "sglang.launch_server\n--model-path\nthe model\n--tp-size\n4\n");
  CHECK_CONTAINS(sglang, "\n--kv-cache-dtype\nfp8_e4m3\n");
  CHECK_CONTAINS(sglang, "\n--disaggregation-mode\nprefill\n");
}

TEST_CASE("with no search, a plan shortens a context that does not fit, and says what misses") {
  const PlanCase file("", "model: llama-3.1-8b\nmachine: rtx-4090\n");
  const Node plan =
      file.plan({"--ttft", "1ms", "-tp", "1", "--requests", "20", "--output-tokens", "2"});
  REQUIRE(plan.at("ruled_out").children().size() == 6);
  for (const Node& candidate : plan.at("ruled_out").children()) {
    CHECK(candidate.at("reason").text() == "misses_slo");
    CHECK_CONTAINS(candidate.at("detail").text(), "only 0.0% of requests meet the SLO");
    // 24 GB less 16 GB of weights cannot hold 131,072 tokens of 128 KiB.
    CHECK(figure_in(candidate.at("set"), "engines.main.max_model_len") <= 65'536);
  }
}

TEST_CASE("a plan that cannot be meant is refused by cause, and writes nothing") {
  const PlanCase file("search: {engines.main.tensor_parallel_size: [4]}");
  const std::vector<std::pair<PlanWords, std::string>> cases{
      {{"--set", "slo=null"}, "there is no SLO to plan for"},
      {{"--concurrency", "8"}, "makes a closed loop"},
      {{"--search", "engines.main.max_num_seq=1,2"}, "Did you mean 'max_num_seqs'?"},
      {{"--search", "machine=h100-sxm,h10"}, "unknown machine 'h10'"},
      {{"--target-speedup", "2"}, "needs a trace"},
      {{"--target-rate", "8/s"}, "--target-rate: cannot be '8/s'"},
      {{"--price-per-gpu-hour", "b200=5"}, "gives no price for 'h100-sxm'"},
      {{"-tp", "1"}, "no candidate can run"}};
  for (const auto& each : cases) {
    PlanWords flags = each.first;
    flags.insert(flags.end(), {"--out", "out"});
    const Finished refused = file.orrery("plan", flags);
    CHECK(refused.status == 2);
    CHECK_CONTAINS(refused.err, each.second);
    CHECK_FALSE(std::filesystem::exists(file.folder.path("out/plan.json")));
  }
}

}  // namespace
}  // namespace orrery::test
