// The results of vLLM's benchmarks/serve.py, and of SGLang's bench_serving.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "jobs/calibrate/result_formats.hpp"
#include "lp/traffic/workload.hpp"

namespace orrery {
namespace {

bool is_from_sglang(const Node& result) {
  const auto has = [&](const char* key) { return result.find(key) != nullptr; };
  // `random_range_ratio` alone does not show SGLang: vLLM's --metadata can add any key.
  return has("mean_e2e_latency_ms") || has("server_info") || has("sharegpt_output_len") ||
         (number_in(result, "random_range_ratio") &&
          (!number_in(result, "num_prompts") || text_in(result, "backend").starts_with("sglang")));
}

/// What SGLang's server said of itself. The router of split pools lists each of its servers.
const Node& sglang_server(const Node& result) {
  const Node& decode = value_in(result, "server_info.decode");
  return decode.is_null() ? value_in(result, "server_info") : decode;
}

class BenchServeReader : RunDraft {
 public:
  BenchServeReader(const Node& result, const Location& where)
      : RunDraft(result, where,
                 is_from_sglang(result) ? BenchmarkClient::sglang : BenchmarkClient::vllm),
        result_(result) {}

  MeasuredRun read() {
    check_failures();
    run.requests = count("completed", 1, max_measured_requests);
    read_dataset();
    read_server();
    read_load();
    if (run.requests > 0) {
      run.inputs = lengths("total_input_tokens", "input_lens");
      run.outputs = lengths("total_output_tokens", "output_lens");
      run.start_times_s = by_request("start_times", 0, 1e10);
    }
    read_figures();
    if (run.client == BenchmarkClient::sglang) {
      // vLLM scales its gaps to give the rate exactly.
      correct_rate(number_or("duration", 0), number_or("median_e2e_latency_ms", 0) / 1000,
                   number_or("p99_e2e_latency_ms", 0) / 1000);
    }
    return finish();
  }

 private:
  void check_failures() const {
    const double completed = number_or("completed", -1);
    // SGLang saves no count of requests, but its details list the failed ones too.
    const std::vector<Node>& errors = value_in(result_, "errors").children();
    const double failed =
        std::max(number_or("failed", 0),
                 number_or("num_prompts", static_cast<double>(errors.size())) - completed);
    const auto first =
        std::ranges::find_if(errors, [](const Node& error) { return !error.text().empty(); });
    refuse_failures(completed < 0 ? 0 : failed, completed + failed,
                    first != errors.end() ? first->text() : "");
  }

  void read_dataset() {
    // SGLang saves its ratio even for data sets that do not use it.
    const std::string dataset = text_in(result_, "dataset_name");
    if (run.client == BenchmarkClient::sglang && gives("random_range_ratio") &&
        (dataset.empty() || dataset.starts_with("random"))) {
      run.range_ratio = number("random_range_ratio", 0, 1);
    }
    run.served_by.shares_prefixes =
        dataset == "generated-shared-prefix" ||
        number_or("cache_report.cache_hit_rate_pct", 0) > 100 * most_cached_share;
    if (number_or("total_input_vision_tokens", 0) > 0) {
      refuse("the run's prompts have images, which are not simulated", "Give runs of text.");
    }
  }

  void read_server() {
    ServedBy& served = run.served_by;
    served.model_id = text_in(result_, "model_id");
    // A backend such as `openai` names a protocol that every engine speaks.
    for (const auto& [backend, engine] : {std::pair("vllm", "vllm"),
                                          {"sglang", "sglang"},
                                          {"atom", "atom"},
                                          {"trt", "trtllm"},
                                          {"tensorrt-llm", "trtllm"},
                                          {"lmdeploy", "lmdeploy"},
                                          {"tgi", "tgi"},
                                          {"deepspeed-mii", "deepspeed-mii"}}) {
      served.engine = text_in(result_, "backend").starts_with(backend) ? engine : served.engine;
    }
    for (const char* const key : {"spec_decode_acceptance_length", "accept_length"}) {
      if (const double length = number_or(key, 0); length >= 1) {
        served.acceptance_length = length;
      }
    }
    served.has_drafts = served.acceptance_length > 1.0 ||
                        number_or("spec_decode_num_drafts", 0) > 0 ||
                        number_or("spec_decode_acceptance_rate", 0) > 0;
    if (const Node& server = sglang_server(result_); !text_in(server, "model_path").empty()) {
      served.model_id = text_in(server, "model_path");
      served.engine = "sglang";
      served.is_self_reported = true;
      served.has_drafts = served.has_drafts || !text_in(server, "speculative_algorithm").empty();
      served.tp_size = as_integer(value_in(server, "tp_size"));
      served.has_split_pools = gives("server_info.decode");
    }
  }

  void read_load() {
    constexpr double endless = std::numeric_limits<double>::infinity();
    if (gives("ramp_up_strategy")) {
      refuse_ramp();
    }
    if (text_in(result_, "request_rate") == "trace") {
      refuse("the run followed a trace's times, which its file does not hold",
             "Simulate that trace with 'orrery run --trace'.");
    } else if (const double rate = number("request_rate", 1e-6, endless); std::isfinite(rate)) {
      run.rate = rate;
      run.burstiness = gives("burstiness") ? number("burstiness", 1e-3, endless) : 1;
    }
    if (gives("max_concurrency")) {
      run.concurrency = count("max_concurrency", 1, 1e9);
    } else if (is_sound() && !run.rate && result_.find("max_concurrency") == nullptr) {
      refuse("'max_concurrency' is missing, and the rate is infinite",
             "Add it: the run's --max-concurrency, or null if it had none.");
    }
  }

  std::vector<double> by_request(const std::string& key, double least, double most) {
    std::vector<double> all;
    for (const Node& item : value_in(result_, key).children()) {
      all.push_back(as_number(item).value_or(-1));
    }
    if (gives(key) && (std::ssize(all) != run.requests || std::ranges::any_of(all, [&](double one) {
                         return one < least || one > most;
                       }))) {
      refuse(
          fmt::format("'{}' must list {} numbers from {} to {}", key, run.requests, least, most));
    }
    return all;
  }

  MeasuredLengths lengths(const std::string& total_key, const std::string& list_key) {
    const auto requests = static_cast<double>(run.requests);
    MeasuredLengths found{count(total_key, requests, requests * max_token_count),
                          by_request(list_key, 0, max_token_count)};
    if (!found.each_tokens.empty() && is_sound()) {
      found.total_tokens =
          std::llround(std::accumulate(found.each_tokens.begin(), found.each_tokens.end(), 0.0));
    }
    return found;
  }

  void read_figures() {
    // SGLang's client shares a gap out among the tokens that came after it. Orrery's ITL, like
    // vLLM's, is the whole gap.
    const bool has_other_itl =
        run.client == BenchmarkClient::sglang &&
        (run.served_by.has_drafts || number_in(sglang_server(result_), "stream_interval") > 1.0);
    for (const std::string_view name : compared_figures) {
      if (name == "mean_e2el_ms" && gives("mean_e2e_latency_ms")) {
        add_figure(name, "mean_e2e_latency_ms");
      } else if (!has_other_itl || !name.ends_with("itl_ms")) {
        add_figure(name, std::string(name));
      }
    }
  }

  const Node& result_;
};

}  // namespace

MeasuredRun read_bench_serve_run(const Node& result, const Location& where) {
  return BenchServeReader(result, where).read();
}

}  // namespace orrery
