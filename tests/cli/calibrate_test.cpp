#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "base/document.hpp"
#include "base/json.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

/// An H100 with slower memory, arithmetic and host than the one that ships.
constexpr const char* slower_h100 = R"(schema_version: 1
name: h100-sxm
provenance: {method: assumed, overrides: [device, host, fitted_law]}
device: {memory: {derate: 0.68}, compute: {derate: 0.6}}
host: {front_end_s_per_request: 0.012}
fitted_law: {host: {gap_s_per_request: 4.0e-5}}
)";

/// Two requests, as vLLM saves them but for the keys under test.
std::string saved_result(const std::string& more) {
  return R"({"date": "20260101-120000", "model_id": "meta-llama/Llama-3.1-8B", "num_prompts": 2, )"
         R"("request_rate": "inf", "burstiness": 1.0, "max_concurrency": null, "completed": 2, )"
         R"("total_input_tokens": 600, "total_output_tokens": 40, "request_goodput": null, )"
         R"("output_throughput": 200.0, "mean_ttft_ms": 25.0, "mean_tpot_ms": 8.0)" +
         more + "}";
}

struct BenchmarkFolder : ScratchFolder {
  BenchmarkFolder() {
    write("slower.yaml", slower_h100);
    write("shipped.yaml", "model: llama-3.1-8b\nmachine: h100-sxm\n");
    write("true.yaml", "model: llama-3.1-8b\nmachine: [h100-sxm, slower.yaml]\n");
    write("fitted.yaml", "model: llama-3.1-8b\nmachine: [h100-sxm, fit.yaml]\n");
  }

  Finished orrery(const std::vector<std::string>& arguments) const {
    return run_orrery(arguments, path());
  }

  Node json_of(std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    const Finished finished = orrery(arguments);
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return finished.json();
  }

  /// Saves a run of the slower machine as `vllm bench serve` would.
  void measure(const std::string& name, const std::string& traffic) const {
    Node result = json_of({"run", "true.yaml", "--set", "traffic=" + traffic});
    const Node load = parse_document(traffic, "traffic");
    const auto given = [&](const char* key, const Node& otherwise) {
      return load.find(key) != nullptr ? load.at(key) : otherwise;
    };
    write(name, to_json(result.set("num_prompts", load.at("requests"))
                            .set("request_rate", given("rate", "inf"))
                            .set("max_concurrency", given("concurrency", Node()))));
  }

  Finished compare_text(const std::string& text) const {
    write("result.json", text);
    return orrery({"compare", "shipped.yaml", "result.json", "--json"});
  }

  /// The figures of the first run in a result file with this text.
  Node figures_of(const std::string& text) const {
    const Finished finished = compare_text(text);
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return finished.json().at("runs").children().front().at("figures");
  }
};

double reported(const Node& report, std::initializer_list<const char*> path) {
  const Node* node = &report;
  for (const char* key : path) {
    node = &node->at(key);
  }
  return as_number(*node).value_or(NAN);
}

void check_benchmark_refusal(const Finished& finished, const std::string& part) {
  CHECK(finished.status == 2);
  CHECK_CONTAINS(finished.err, part);
}

TEST_CASE("compare finds no error in the runs of the machine that it is given") {
  const BenchmarkFolder folder;
  folder.measure("runs/a.json", "{requests: 24, concurrency: 8, input_tokens: 700}");
  folder.measure("runs/b.json", "{requests: 20, rate: 5, output_tokens: 30}");
  const Node report = folder.json_of({"compare", "runs", "true.yaml"});
  CHECK(report.at("runs").children().size() == 2);
  CHECK(report.at("errors").children().size() == 10);
  for (const Node& figure : report.at("errors").children()) {
    CHECK_MESSAGE(reported(figure, {"worst"}) < 1e-9, figure.key());
  }
}

TEST_CASE("compare's error is relative to what was measured") {
  const BenchmarkFolder folder;
  const double tpot_ms =
      reported(folder.json_of({"run", "shipped.yaml", "--requests", "2", "--input-tokens", "300",
                               "--output-tokens", "20"}),
               {"mean_tpot_ms"});
  const Node figures = folder.figures_of(saved_result(""));
  CHECK(reported(figures, {"mean_tpot_ms", "predicted"}) == tpot_ms);
  CHECK(reported(figures, {"mean_tpot_ms", "error"}) == doctest::Approx(tpot_ms / 8 - 1));
  folder.write("topology.json", R"({"model": "llama-3.1-8b", "machine": "h100-sxm"})");
  CHECK_CONTAINS(folder.orrery({"compare", "topology.json", "result.json"}).out,
                 fmt::format("8.00{:>12.2f}{:>+9.1f}%", tpot_ms, 100 * (tpot_ms / 8 - 1)));
}

TEST_CASE("results are read as Python, editors and --append-result save them") {
  const BenchmarkFolder folder;
  const std::string clean = saved_result("");
  const std::string expected = to_json(folder.figures_of(clean));
  for (const std::string& text :
       {"\xEF\xBB\xBF" + clean + "\r\n", "[" + clean + "]",
        saved_result(R"(, "burstiness": Infinity, "p99_itl_ms": NaN, "label": "\" NaN")"),
        saved_result(R"(, "generated_texts": [")" + std::string(17 << 20, 'a') + "\"]")}) {
    CHECK(to_json(folder.figures_of(text)) == expected);
  }
  const Node runs = folder.compare_text(clean + "\r\n" + clean).json().at("runs");
  REQUIRE(runs.children().size() == 2);
  CHECK(runs.children()[1].at("name").text() == "result.json, run 2");
}

TEST_CASE("a detailed result is replayed with its own lengths and times") {
  const BenchmarkFolder folder;
  folder.write("trace.csv",
               "arrived_at,num_prefill_tokens,num_decode_tokens\n0,50,35\n0.125,550,5\n");
  const Node run = folder.json_of({"run", "shipped.yaml", "--trace", "trace.csv"});
  const Node figures = folder.figures_of(
      saved_result(R"(, "request_rate": 4, "input_lens": [50, 550], "output_lens": [35, 5], )"
                   R"("start_times": [9000.5, 9000.625])"));
  for (const char* name : {"mean_ttft_ms", "mean_tpot_ms"}) {
    CHECK(reported(figures, {name, "predicted"}) == reported(run, {name}));
  }
  CHECK(reported(figures, {"output_throughput", "predicted"}) ==
        doctest::Approx(40 / (0.25 + reported(run, {"duration"}))));
}

TEST_CASE("a range ratio spreads the lengths of a result") {
  const BenchmarkFolder folder;
  folder.measure("a.json",
                 "{requests: 160, concurrency: 16, input_tokens: {min: 500, max: 1500}, "
                 "output_tokens: {min: 20, max: 60}}");
  const Finished fixed = folder.orrery({"compare", "true.yaml", "a.json", "--json"});
  CHECK_CONTAINS(fixed.err, "lengths varied");
  // Equal lengths would come back in bursts, and multiply TTFT. So it is not guessed.
  CHECK(fixed.json().at("errors").find("median_ttft_ms") == nullptr);
  CHECK_CONTAINS(fixed.err, "median_ttft_ms");
  CHECK(reported(fixed.json(), {"errors", "output_throughput", "worst"}) < 0.1);
  CHECK(folder.compare_text(saved_result(R"(, "total_input_tokens": 1023)")).err.empty());
  CHECK_CONTAINS(folder.compare_text(saved_result(R"(, "total_input_tokens": 1111)")).err,
                 "lengths varied");
  const Node spread =
      folder.json_of({"compare", "true.yaml", "a.json", "--random-range-ratio", "0.5"});
  CHECK(reported(spread, {"errors", "median_ttft_ms", "worst"}) < 0.1);
  check_benchmark_refusal(
      folder.orrery({"compare", "true.yaml", "a.json", "--random-range-ratio", "1"}), "below 1");
}

TEST_CASE("a result that cannot be used is refused with its cause") {
  const BenchmarkFolder folder;
  const std::vector<std::pair<std::string, std::string>> refusals{
      {saved_result(R"(, "completed": 1, "errors": ["", "Bad Request"])"),
       "1 of 2 requests failed, the first with 'Bad Request'"},
      {saved_result(R"(, "total_input_tokens": null)"), "'total_input_tokens' is missing"},
      {saved_result(R"(, "mean_tpot_ms": -3)"), "'mean_tpot_ms' must be a number"},
      {saved_result(R"(, "input_lens": [600])"), "'input_lens' must list 2 numbers"},
      {saved_result(R"(, "ramp_up_strategy": "linear")"), "ramp-up"},
      {saved_result(R"(, "total_input_tokens": 600000)"), "exceeds_max_model_len"},
      {saved_result("") + "\n{\"completed\": 2", "result.json:2: the JSON is cut short"},
      {"{\"results\": []}", "not a benchmark's result"},
      {"\n", "the file is empty"}};
  for (const auto& [text, cause] : refusals) {
    check_benchmark_refusal(folder.compare_text(text), cause);
  }
  check_benchmark_refusal(folder.orrery({"compare", "shipped.yaml"}), "there are no results");
}

TEST_CASE("calibrate learns a machine well enough to predict a run that it did not see") {
  const BenchmarkFolder folder;
  folder.measure("seen/a.json", "{requests: 3, concurrency: 1, input_tokens: 64}");
  folder.measure("seen/b.json", "{requests: 16, concurrency: 8, input_tokens: 2000}");
  folder.measure("seen/c.json", "{requests: 96, concurrency: 96, input_tokens: 200}");
  folder.measure("seen/d.json", "{requests: 12, rate: 4, input_tokens: 300}");
  folder.measure("unseen.json", "{requests: 64, concurrency: 32, input_tokens: 900}");
  const Node report = folder.json_of({"calibrate", "shipped.yaml", "seen", "-o", "fit.yaml"});
  const Node before = folder.json_of({"compare", "shipped.yaml", "unseen.json"});
  const Node after = folder.json_of({"compare", "fitted.yaml", "unseen.json"});
  for (const char* name : {"mean_ttft_ms", "mean_tpot_ms", "output_throughput"}) {
    CAPTURE(name);
    CHECK(reported(before, {"errors", name, "worst"}) > 0.12);
    CHECK(reported(after, {"errors", name, "worst"}) < 0.04);
    CHECK(reported(report, {"errors", "leave_one_out", name, "median"}) < 0.08);
    CHECK(reported(report, {"errors", "leave_one_out", name, "worst"}) >
          reported(report, {"errors", "after", name, "worst"}));
  }
  CHECK(reported(report, {"fitted", "device.compute.derate", "after"}) ==
        doctest::Approx(0.6).scale(0).epsilon(0.1));

  // The report's errors are those of the cluster with the fragment as it was written.
  CHECK(reported(folder.json_of({"compare", "fitted.yaml", "seen"}),
                 {"errors", "mean_tpot_ms", "worst"}) ==
        reported(report, {"errors", "after", "mean_tpot_ms", "worst"}));
  CHECK(read_document(folder.path("fit.yaml")).at("provenance").at("method").text() == "fitted");
}

TEST_CASE("calibrate leaves out of the fragment what its runs cannot pin down") {
  const BenchmarkFolder folder;
  // One short request at a time says nothing of arithmetic, or of the host's time for each request.
  folder.measure("a.json", "{requests: 3, concurrency: 1, input_tokens: 8}");
  const Finished finished = folder.orrery({"calibrate", "--model", "llama-3.1-8b", "--machine",
                                           "h100-sxm", "a.json", "-o", "fit.yaml", "--json"});
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  CHECK_CONTAINS(finished.err, "no leave-one-out error");
  const Node report = finished.json();
  CHECK(report.at("not_pinned_down").find("device.compute.derate") != nullptr);
  CHECK(report.at("not_pinned_down").find("fitted_law.host.gap_s_per_request") != nullptr);
  const Node device = read_document(folder.path("fit.yaml")).at("device");
  CHECK(device.find("compute") == nullptr);
  CHECK(reported(device, {"memory", "derate"}) == doctest::Approx(0.68).scale(0).epsilon(0.05));
}

TEST_CASE("calibrate overwrites no input, and fits only what the law prices") {
  const BenchmarkFolder folder;
  folder.write("a.json", saved_result(""));
  folder.write("b.json", saved_result(""));
  for (const std::string output : {"a.json", "b.json", "./true.yaml", "slower.yaml"}) {
    const std::string before = folder.read(output);
    check_benchmark_refusal(folder.orrery({"calibrate", "true.yaml", "a.json", "-o", output}),
                            "would be overwritten");
    CHECK(folder.read(output) == before);
  }
  check_benchmark_refusal(folder.orrery({"calibrate", "true.yaml", "a.json", "--set",
                                         "engines={a: {}, b: {machine: b200}}", "-o", "fit.yaml"}),
                          "fits one machine");
  CHECK_FALSE(std::filesystem::exists(folder.path("fit.yaml")));
}

TEST_CASE("calibrate takes split pools of several replicas, and narrows their range") {
  const BenchmarkFolder folder;
  for (const char* name : {"shipped.yaml", "true.yaml", "fitted.yaml"}) {
    folder.write(name, folder.read(name) +
                           "engines: {p: {role: prefill}, d: {role: decode, replicas: 2}}\n");
  }
  folder.measure("a.json", "{requests: 4, concurrency: 2, input_tokens: 64, output_tokens: 30}");
  folder.measure("b.json", "{requests: 12, concurrency: 6, input_tokens: 3000, output_tokens: 30}");
  folder.measure("c.json", "{requests: 8, rate: 4, input_tokens: 1500, output_tokens: 30}");
  folder.measure("d.json", "{requests: 24, concurrency: 24, input_tokens: 300, output_tokens: 30}");
  folder.json_of(
      {"calibrate", "shipped.yaml", "a.json", "b.json", "c.json", "d.json", "-o", "fit.yaml"});
  const auto run = [&](const std::string& topology, const std::string& model) {
    return folder.json_of({"run", topology, "--model", model, "--set",
                           "traffic={requests: 16, concurrency: 8, input_tokens: 800}"});
  };
  const auto tpot_end = [](const Node& summary, std::size_t end) {
    return as_number(summary.at("expected_range").at("mean_tpot_ms").children().at(end)).value();
  };
  const Node fitted = run("fitted.yaml", "llama-3.1-8b");
  const double truth_ms = reported(run("true.yaml", "llama-3.1-8b"), {"mean_tpot_ms"});
  CHECK(tpot_end(fitted, 0) < truth_ms);
  CHECK(tpot_end(fitted, 1) > truth_ms);
  CHECK(tpot_end(fitted, 1) / tpot_end(fitted, 0) < 1.15);
  CHECK(fitted.at("evidence").at("level").text() == "measured");
  CHECK_CONTAINS(fitted.at("evidence").at("nearest").text(), "4 of your own runs");
  const Node of_another_model = run("fitted.yaml", "qwen3-8b");
  CHECK(tpot_end(of_another_model, 1) / tpot_end(of_another_model, 0) > 1.15);
}

TEST_CASE("a calibration that is worse than none on the runs left out is not written") {
  const BenchmarkFolder folder;
  // One server is slower than the machine and the other faster, so each misleads about the other.
  folder.measure("a.json", "{requests: 3, concurrency: 1, input_tokens: 64}");
  folder.write("slower.yaml",
               "schema_version: 1\nname: h100-sxm\nprovenance: {method: assumed, "
               "overrides: [device]}\ndevice: {memory: {derate: 1}}\n");
  folder.measure("b.json", "{requests: 4, concurrency: 1, input_tokens: 80}");
  folder.write("fit.yaml", "earlier");
  const Finished finished =
      folder.orrery({"calibrate", "shipped.yaml", "a.json", "b.json", "-o", "fit.yaml", "--json"});
  check_benchmark_refusal(finished, "worse than none");
  CHECK(finished.json().at("better_than_none").text() == "false");
  CHECK(folder.read("fit.yaml") == "earlier");
}

}  // namespace
}  // namespace orrery::test
