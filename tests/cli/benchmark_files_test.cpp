// The results of SGLang's benchmark, GuideLLM and AIPerf, with the keys that their writers give
// them. A replay must agree with a run of the same requests.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <sstream>

#include "base/document.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

struct ClientFolder : ScratchFolder {
  ClientFolder() { write("t.yaml", "model: llama-3.1-8b\nmachine: h100-sxm\n"); }

  Finished compare(std::vector<std::string> words) const {
    words.insert(words.begin(), {"compare", "t.yaml", "--json"});
    return run_orrery(words, path());
  }
  Finished compare_text(const std::string& json, const std::string& flag = "--threads=1") const {
    return compare({write("r.json", json), flag});
  }
  /// The summary of these rows of `seconds,input,output`. The requests are in out/requests.csv.
  Node run_rows(const std::string& rows, const std::string& flag = "--threads=1") const {
    write("trace.csv", "arrived_at,num_prefill_tokens,num_decode_tokens\n" + rows);
    return run_orrery({"run", "t.yaml", "--trace", "trace.csv", "--out", "out", "--json", flag},
                      path())
        .json();
  }
  /// A column of requests.csv, counted from zero, by the request's id.
  double cell(int id, int column) const {
    const std::string table = read("out/requests.csv");
    std::istringstream row(table.substr(table.find(fmt::format("\n{},", id))));
    std::string text;
    for (int index = 0; index <= column; ++index) {
      std::getline(row, text, ',');
    }
    return std::stod(text);
  }
};

constexpr int ttft_column = 7;
constexpr int tpot_column = 8;

Node first_figures(const Finished& finished) {
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  return finished.json().at("runs").children().at(0).at("figures");
}

double measured_in(const Node& figures, const char* name) {
  return number_at(figures.at(name), "measured");
}

doctest::Approx predicted_in(const Node& figures, const char* name) {
  return doctest::Approx(number_at(figures.at(name), "predicted")).scale(0).epsilon(1e-4);
}

void check_client_refusal(const Finished& finished, const std::string& part) {
  CHECK(finished.status == 2);
  CHECK_CONTAINS(finished.err, part);
}

std::string guidellm_request(double start_s, int input, int output, double latency_s) {
  return fmt::format(R"({{"request_start_time": {}, "prompt_tokens": {}, "output_tokens": {}, )"
                     R"("request_latency": {}, "time_to_first_token_ms": 40}})",
                     start_s, input, output, latency_s);
}

/// Two requests count. `more` replaces keys.
std::string guidellm_benchmark(const std::string& strategy, const std::string& more = "",
                               int errored = 0) {
  return fmt::format(
      R"({{"config": {{"strategy": {}, "backend": {{"model": "meta-llama/Llama-3.1-8B"}}}},
  "start_time": 5000, "end_time": 5002,
  "metrics": {{"request_totals": {{"successful": 2, "errored": {}, "total": {}}},
    "prompt_token_count": {{"successful": {{"mean": 1050, "min": 100, "max": 2000}}}},
    "output_token_count": {{"successful": {{"mean": 51, "min": 11, "max": 91}}}},
    "request_latency": {{"successful": {{"mean": 0.5}}}},
    "time_to_first_token_ms": {{"successful": {{"mean": 40, "median": 30}}}},
    "time_per_output_token_ms": {{"successful": {{"mean": 9.8}}}},
    "inter_token_latency_ms": {{"successful": {{"mean": 9, "percentiles": {{"p99": 12}}}}}},
    "output_tokens_per_second": {{"successful": {{"mean": 110}}, "total": {{"mean": 130}}}}}},
  "requests": {{"successful": [{}, {}]}}{}}})",
      strategy, errored, 2 + errored, guidellm_request(5000.03, 2000, 11, 0.2),
      guidellm_request(5000, 100, 91, 0.8), more);
}

std::string guidellm_report(const std::string& benchmarks, const std::string& data = "{}") {
  return fmt::format(R"({{"config": {{"spec": {{"data": [{}]}}}}, "benchmarks": [{}]}})", data,
                     benchmarks);
}

constexpr const char* poisson_strategy = R"({"type_": "poisson", "rate": 2})";

TEST_CASE("GuideLLM's inter-token latency is TPOT by tokens, and its latency is in seconds") {
  const ClientFolder folder;
  const Node run = folder.run_rows("0,100,91\n0.03,2000,11\n");
  const Node figures =
      first_figures(folder.compare_text(guidellm_report(guidellm_benchmark(poisson_strategy))));
  CHECK(measured_in(figures, "mean_tpot_ms") == 9);
  CHECK(measured_in(figures, "p99_tpot_ms") == 12);
  CHECK(measured_in(figures, "mean_e2el_ms") == 500);
  CHECK(measured_in(figures, "output_throughput") == 110);
  CHECK(figures.find("median_itl_ms") == nullptr);
  CHECK(predicted_in(figures, "mean_tpot_ms") ==
        0.9 * folder.cell(0, tpot_column) + 0.1 * folder.cell(1, tpot_column));
  CHECK(predicted_in(figures, "mean_ttft_ms") == number_at(run, "mean_ttft_ms"));
  CHECK(predicted_in(figures, "output_throughput") == number_at(run, "output_throughput"));
}

TEST_CASE("GuideLLM's warm-up and cut-off requests load the server, but do not count") {
  const ClientFolder folder;
  folder.run_rows("0,8000,5\n0,100,91\n0,2000,11\n0,4000,51\n", "--concurrency=2");
  const std::string requests =
      fmt::format(R"(, "requests": {{"successful": [{}, {}, {}], "incomplete": [{}]}})",
                  guidellm_request(4999, 8000, 5, 0.5), guidellm_request(4999.1, 100, 91, 1.5),
                  guidellm_request(5000.1, 2000, 11, 0.2), guidellm_request(5001.9, 4000, 3, 0.1));
  const Node figures = first_figures(folder.compare_text(
      guidellm_report(guidellm_benchmark(R"({"type_": "concurrent", "streams": 2})", requests))));
  CHECK(predicted_in(figures, "mean_ttft_ms") == folder.cell(2, ttft_column));
  CHECK(predicted_in(figures, "mean_tpot_ms") ==
        0.9 * folder.cell(1, tpot_column) + 0.1 * folder.cell(2, tpot_column));
  CHECK(measured_in(figures, "output_throughput") == 130);
}

TEST_CASE("a run of a GuideLLM sweep that cannot be used is left out, and refused if it is alone") {
  const ClientFolder folder;
  const std::string good = guidellm_benchmark(poisson_strategy);
  const std::string failed = guidellm_benchmark(R"({"type_": "throughput"})", "", 3);
  const Finished sweep = folder.compare_text(guidellm_report(failed + "," + good));
  CHECK_CONTAINS(sweep.err, "run 1: 3 of 5 requests failed");
  CHECK_CONTAINS(sweep.json().at("runs").children().at(0).at("name").text(), "r.json, run 2");
  check_client_refusal(folder.compare_text(guidellm_report(failed)), "3 of 5 requests failed");
  check_client_refusal(folder.compare_text(guidellm_report(guidellm_benchmark(
                           R"({"type_": "concurrent", "streams": 2, "rampup_duration": 5})"))),
                       "ramp-up");
  for (const char* data : {R"({"turns": 3})", R"({"prefix_buckets": [{"prefix_tokens": 64}]})",
                           R"("prompt_tokens=9,prefix_tokens=64")"}) {
    check_client_refusal(folder.compare_text(guidellm_report(good, data)), "share prefixes");
    CHECK(folder.compare_text(guidellm_report(good, data), "--no-enable-prefix-caching").status ==
          0);
  }
}

std::string aiperf_summary_with(const std::string& config, const std::string& more = "") {
  return R"({"request_count": {"unit": "requests", "avg": 2.0},
  "request_latency": {"unit": "sec", "avg": 0.5},
  "time_to_first_token": {"unit": "ms", "avg": 40.0, "p50": 30.0},
  "inter_token_latency": {"unit": "ms", "avg": 9.0}, "inter_chunk_latency": {"p50": 8.0},
  "output_token_throughput": {"unit": "tokens/sec", "avg": 110.0},
  "input_sequence_length": {"avg": 1050.0, "min": 100.0, "max": 2000.0},
  "output_sequence_length": {"avg": 51.0, "min": 11.0, "max": 91.0},
  "input_config": )" +
         config + more + "}";
}

std::string aiperf_record(const char* phase, const char* start_ns, int input, int output) {
  return fmt::format(R"({{"metadata": {{"benchmark_phase": "{}", "request_start_ns": {}}}, )"
                     R"("metrics": {{"input_sequence_length": {{"value": {}}}, )"
                     R"("output_sequence_length": {{"value": {}}}}}}})"
                     "\n",
                     phase, start_ns, input, output);
}

TEST_CASE("an AIPerf run is replayed from its records, however its folder is named") {
  const ClientFolder folder;
  const Node run = folder.run_rows("0,100,91\n0.03,2000,11\n");
  folder.write(
      "all/one/profile_export_aiperf.json",
      aiperf_summary_with(R"({"phases": [{"exclude_from_results": true, "concurrency": 1},)"
                          R"( {"type": "poisson", "rate": 2.0}]})"));
  folder.write("all/one/inputs.json", R"({"data": []})");
  folder.write("all/one/profile_export.jsonl",
               aiperf_record("warmup", "1790000000000000000", 7, 7) +
                   aiperf_record("profiling", "1790000001030000000", 2000, 11) +
                   aiperf_record("profiling", "1790000001000000000", 100, 91));
  for (const std::vector<std::string>& files :
       {std::vector<std::string>{"all"},
        {"all/one"},
        {"all/one/profile_export.jsonl"},
        {"all/one/inputs.json", "all/one/profile_export.jsonl",
         "all/one/profile_export_aiperf.json"}}) {
    const Finished finished = folder.compare(files);
    const Node figures = first_figures(finished);
    CHECK(finished.json().at("runs").children().size() == 1);
    CHECK(measured_in(figures, "mean_tpot_ms") == 9);
    CHECK(measured_in(figures, "median_itl_ms") == 8);
    CHECK(measured_in(figures, "mean_e2el_ms") == 500);
    for (const char* name : {"mean_ttft_ms", "mean_tpot_ms", "output_throughput"}) {
      CHECK(predicted_in(figures, name) == number_at(run, name));
    }
  }
  check_client_refusal(folder.compare_text(folder.read("all/one/profile_export.jsonl")),
                       "AIPerf's records");
}

TEST_CASE("an AIPerf summary alone spreads its lengths as its percentiles say") {
  const ClientFolder folder;
  const std::string traffic =
      "traffic={requests: 320, concurrency: 16, input_tokens: 1000, output_tokens: {min: 20, max: "
      "60}}";
  const Node run = run_orrery({"run", "t.yaml", "--json", "--set", traffic}, folder.path()).json();
  const Node figures = first_figures(folder.compare_text(aiperf_summary_with(
      R"({"loadgen": {"concurrency": 16}})",
      R"(, "request_count": {"avg": 320}, "input_sequence_length": {"avg": 1000}, )"
      R"("output_sequence_length": {"avg": 40, "min": 20, "p25": 30, "p75": 50, "max": 60})")));
  CHECK(predicted_in(figures, "mean_ttft_ms").epsilon(0.15) == number_at(run, "mean_ttft_ms"));
}

TEST_CASE("an AIPerf run with a time limit has its throughput over all of that time") {
  const Node figures = first_figures(ClientFolder().compare_text(aiperf_summary_with(
      R"({"phases": [{"type": "constant", "rate": 0.2, "duration": 10}]})",
      R"(, "total_osl": {"avg": 102}, "output_token_throughput": {"avg": 10.2})")));
  CHECK(predicted_in(figures, "output_throughput") == 10.2);
}

TEST_CASE("an AIPerf run that cannot be replayed is refused with its cause") {
  const ClientFolder folder;
  const std::vector<std::pair<std::string, std::string>> refusals{
      {aiperf_summary_with("{}", R"(, "error_request_count": {"avg": 1.0}, )"
                                 R"("error_summary": [{"error_details": {"message": "busy"}}])"),
       "1 of 3 requests failed, the first with 'busy'"},
      {aiperf_summary_with("{}", R"(, "was_cancelled": true)"), "cancelled"},
      {aiperf_summary_with("null"), "concurrency or rate"},
      {aiperf_summary_with(R"({"phases": [{"type": "fixed_schedule"}]})"), "schedule"},
      {aiperf_summary_with(R"({"phases": [{"rate": 1}, {"rate": 2}]})"), "several phases"},
      {aiperf_summary_with(R"({"loadgen": {"concurrency_ramp_duration": 9}})"), "ramp-up"},
      {aiperf_summary_with(R"({"models": {"items": [{"name": "Qwen/Qwen3-32B"}]}})"),
       "another model"}};
  for (const auto& [json, cause] : refusals) {
    check_client_refusal(folder.compare_text(json), cause);
  }
}

std::string sglang_line(const std::string& more) {
  return R"({"backend": "sglang", "dataset_name": "random", "request_rate": 10.0, )"
         R"("max_concurrency": null, "random_range_ratio": 1.0, "duration": 12.3, )"
         R"("completed": 101, "total_input_tokens": 10100, "total_output_tokens": 3030, )"
         R"("output_throughput": 246.3, "mean_e2e_latency_ms": 250, "p99_e2e_latency_ms": 300, )"
         R"("median_e2e_latency_ms": 250, "median_itl_ms": 7.5)" +
         more + "}\n";
}

TEST_CASE("SGLang's run is replayed at the rate that its duration shows") {
  const ClientFolder folder;
  // At the nominal rate, its 3,030 tokens would take about 10.2 s, and not 12.3.
  const Node figures = first_figures(folder.compare_text(sglang_line(""), "--engine=sglang"));
  CHECK(predicted_in(figures, "output_throughput").epsilon(0.04) == 246.3);
  CHECK(measured_in(figures, "median_itl_ms") == 7.5);
}

TEST_CASE("what SGLang's servers say of themselves is held against the topology") {
  const ClientFolder folder;
  const auto with_server = [&](const std::string& info) {
    return folder.compare_text(sglang_line(R"(, "server_info": )" + info), "--engine=sglang");
  };
  check_client_refusal(with_server(R"({"prefill": [{}], "decode": [{"model_path": "m"}]})"),
                       "prefill and decode pools");
  const Finished wide = with_server(R"({"model_path": "m", "tp_size": 4, "stream_interval": 5})");
  CHECK_CONTAINS(wide.err, "tp_size was 4");
  CHECK(first_figures(wide).find("median_itl_ms") == nullptr);
  check_client_refusal(folder.compare_text(sglang_line(R"(, "request_rate": "trace")")),
                       "followed a trace");
}

}  // namespace
}  // namespace orrery::test
