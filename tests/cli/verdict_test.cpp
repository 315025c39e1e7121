#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

Finished on_8b(const char* command, std::vector<std::string> flags,
               const std::string& folder = "") {
  flags.insert(flags.begin(), {command, "--model", "llama-3.1-8b", "--machine", "h100-sxm"});
  return run_orrery(flags, folder);
}

TEST_CASE("the wait for the concurrency cap counts against the SLO, and not in the latencies") {
  std::vector<std::string> flags{"--requests", "200", "--concurrency", "16",
                                 "--ttft",     "1s",  "--json"};
  const Node closed = on_8b("run", flags).json();
  CHECK(number_at(closed, "slo_attainment") == 1);
  CHECK(closed.at("concurrency_wait").is_null());

  flags.insert(flags.begin(), {"--rate", "100"});
  const Node open = on_8b("run", flags).json();
  CHECK(open.at("slo_met").text() == "false");
  CHECK(number_at(open, "p99_ttft_ms") < 1000);
  const Node& wait = open.at("concurrency_wait");
  CHECK(number_at(wait, "requests") == 200 - 16);
  CHECK(number_at(wait, "missed_slo") ==
        doctest::Approx(200 * (1 - number_at(open, "slo_attainment"))));
  flags.pop_back();
  CHECK_CONTAINS(on_8b("run", flags).out, "missed the SLO by that wait alone");
}

TEST_CASE("the wait for the concurrency cap also counts against an SLO of TPOT alone") {
  const Node summary = on_8b("run", {"--requests", "300", "--rate", "100", "--concurrency", "16",
                                     "--tpot", "50ms", "--json"})
                           .json();
  CHECK(number_at(summary, "p99_tpot_ms") < 50);
  CHECK(summary.at("slo_met").text() == "false");
}

TEST_CASE("a request that the concurrency cap keeps from being sent misses the SLO") {
  for (const char* turns : {"1", "2"}) {
    const Node summary =
        on_8b("run", {"--duration", "1s", "--rate", "10", "--burstiness", "inf", "--concurrency",
                      "1", "--output-tokens", "500", "--turns", turns, "--ttft", "1min", "--json"})
            .json();
    const double never_sent = 9 * std::stod(turns);
    CHECK(number_at(summary.at("concurrency_wait"), "never_sent") == never_sent);
    CHECK(number_at(summary, "slo_attainment") == doctest::Approx(1 / (1 + never_sent)));
  }
}

TEST_CASE("traffic that can only fail or pile up is refused") {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--duration", "1h", "--concurrency", "64", "--input-tokens", "200000"}, "max_model_len"},
      {{"--duration", "1h", "--concurrency", "64", "--input-tokens", "{mean: 2e5, cv: 0.15}"},
       "nearly every request"},
      {{"--requests", "9", "--turns", "3", "--prefix-tokens", "131000"}, "max_model_len"},
      {{"--duration", "1h", "--concurrency", "64", "--set", "failures=[{replica: main-0, at: 1s}]"},
       "gone for good"},
      {{"--duration", "1h", "--concurrency", "1e6", "--turns", "50"}, "50000000 turns"},
      {{"--duration", "1s", "--rate", "1e9"}, "would wait at once"},
      {{"--duration", "1d", "--rate", "1000"}, "would wait at once"},
      {{"--requests", "1e8", "--rate", "1e6"}, "would wait at once"}};
  for (const auto& [flags, cause] : cases) {
    const Finished finished = on_8b("run", flags);
    CHECK(finished.status == 2);
    CHECK_CONTAINS(finished.err, cause);
  }
  CHECK(on_8b("check", {"--duration", "7d", "--rate", "30"}).err.empty());
}

TEST_CASE("run, check and plan show what they understood of a trace") {
  const ScratchFolder folder;
  std::string rows = "in,out,tenant\n";
  for (int row = 0; row < 200; ++row) {
    rows += "500,4,a\n";
  }
  folder.write("lengths.csv", rows);
  const Finished plan =
      on_8b("plan",
            {"--trace", "lengths.csv", "--columns", "{input_tokens: in, output_tokens: out}",
             "--ttft", "1s", "--search", "engines.main.replicas=1"},
            folder.path());
  CHECK_CONTAINS(plan.out, "Trace: CSV format, no times; 200 requests");
  CHECK_CONTAINS(plan.err, "not used: 'tenant'");

  folder.write("t.csv", "arrived_at,num_prefill_tokens,num_decode_tokens\n1,5,5\n5,5,5\n");
  for (const char* command : {"run", "check"}) {
    CHECK_CONTAINS(on_8b(command, {"--trace", "t.csv"}, folder.path()).out,
                   "Vidur format, times in s; 2 requests that span 4 s, at a rate of 0.5 a second");
    const Node json = on_8b(command, {"--trace", "t.csv", "--json"}, folder.path()).json();
    CHECK(number_at(json.at("trace"), "span_s") == 4);
  }
}

Finished compare_with_8b(const std::string& keys, std::vector<std::string> flags = {},
                         const char* command = "compare") {
  const ScratchFolder folder;
  flags.push_back(folder.write(
      "result.json",
      R"({"request_rate": Infinity, "max_concurrency": 8, "completed": 40, "mean_ttft_ms": 50, )"
      R"("total_input_tokens": 30000, "total_output_tokens": 1200, )" +
          keys + "}"));
  return on_8b(command, flags);
}

TEST_CASE("a result of another model, engine or drafts is told") {
  const std::string server =
      R"("server_info": {"model_path": "/m", "speculative_algorithm": null})";
  const std::vector<std::string> drafts{"--speculative",
                                        "{num_speculative_tokens: 2, acceptance_length: 2}"};
  for (const auto& [keys, cause] :
       {std::pair<std::string, std::string>(R"("model_id": "meta-llama/Llama-3.1-70B")",
                                            "another model"),
        {server, "another engine"},
        {R"("spec_decode_acceptance_length": 2.4)", "acceptance_length: 2.40"}}) {
    for (const char* command : {"compare", "calibrate"}) {
      const Finished finished = compare_with_8b(keys, {}, command);
      CHECK(finished.status == 2);
      CHECK_CONTAINS(finished.err, cause);
    }
  }
  CHECK_CONTAINS(compare_with_8b(R"("backend": "sglang")").err, "another engine");
  CHECK_CONTAINS(compare_with_8b(R"("backend": "vllm")", drafts).err, "reports no draft tokens");
  CHECK(compare_with_8b(R"("backend": "openai", "model_id": "prod")").err.empty());
  CHECK(compare_with_8b(R"("spec_decode_acceptance_length": 2.05)", drafts).err.empty());
}

TEST_CASE("SGLang's range ratio gives lengths from that share up to the whole") {
  const auto predicted = [](const std::string& keys, const char* vllm_ratio) {
    std::vector<std::string> flags{"--json"};
    if (vllm_ratio != nullptr) {
      flags.insert(flags.begin(), {"--random-range-ratio", vllm_ratio});
    }
    const Node report = compare_with_8b(keys, flags).json();
    return number_at(report.at("runs").children().at(0).at("figures").at("mean_ttft_ms"),
                     "predicted");
  };
  const std::string sglang =
      R"("dataset_name": "random", "mean_e2e_latency_ms": 300, "random_range_ratio": )";
  const std::string vllm = R"("num_prompts": 40)";
  CHECK(predicted(sglang + "1.0", nullptr) == predicted(vllm, "0"));
  // From 0.6 n to n is 0.8 n, give or take a quarter of that.
  CHECK(predicted(sglang + "0.6", nullptr) ==
        doctest::Approx(predicted(vllm, "0.25")).epsilon(0.02));
  CHECK(predicted(sglang + "0.6", "0.9") == predicted(sglang + "0.6", nullptr));
  CHECK(predicted(sglang + "0.6", nullptr) != predicted(vllm, "0"));
}

}  // namespace
}  // namespace orrery::test
