#include "jobs/calibrate/measured_runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "base/json_reader.hpp"
#include "lp/traffic/traffic_settings.hpp"

namespace orrery {
namespace {

constexpr double max_measured_requests = 1e6;
constexpr const char* saved_result_remedy =
    "Give a file as 'vllm bench serve --save-result' or SGLang's benchmark wrote it.";

/// Takes one run from its JSON object, and finds all that is wrong with it.
class MeasuredRunReader {
 public:
  MeasuredRunReader(const Node& result, Location where) : result_(result) {
    run_.where = std::move(where);
  }

  MeasuredRun read() {
    if (!has("completed") && !has("num_prompts")) {
      throw InputError(run_.where, "this is not a benchmark's result: it has no 'completed'",
                       saved_result_remedy);
    }
    refuse_failures();
    run_.requests = count("completed", 1, max_measured_requests);
    read_benchmark();
    read_server();
    read_load();
    if (run_.requests > 0) {
      run_.inputs = lengths("total_input_tokens", "input_lens");
      run_.outputs = lengths("total_output_tokens", "output_lens");
      run_.start_times_s = by_request("start_times", 0, 1e10);
    }
    read_figures();
    throw_if_any(problems_);
    return run_;
  }

 private:
  const Node& value(const std::string& key) const { return result_.at(key); }
  bool has(const std::string& key) const { return result_.find(key) != nullptr; }
  bool gives(const std::string& key) const { return has(key) && !value(key).is_null(); }

  static std::optional<double> number_in(const Node& json) {
    const std::optional<double> found = as_number(json);
    return found >= 1e308 ? std::numeric_limits<double>::infinity() : found;
  }

  /// Empty unless `object` has text under `key`.
  static std::string text_in(const Node& object, const char* key) {
    const Node* const found = object.find(key);
    return found != nullptr && found->kind() == Node::Kind::text ? found->text() : "";
  }

  void read_benchmark() {
    // `random_range_ratio` alone does not show SGLang: vLLM's --metadata can add any key.
    run_.is_from_sglang =
        has("mean_e2e_latency_ms") || has("server_info") || has("sharegpt_output_len") ||
        (gives("random_range_ratio") && !gives("num_prompts")) ||
        (gives("random_range_ratio") && text_in(result_, "backend").starts_with("sglang"));
    // SGLang saves its ratio even for data sets that do not use it.
    const std::string dataset = text_in(result_, "dataset_name");
    if (run_.is_from_sglang && gives("random_range_ratio") &&
        (dataset.empty() || dataset.starts_with("random"))) {
      run_.range_ratio = number("random_range_ratio", 0, 1);
    }
  }

  void read_server() {
    ServedBy& served = run_.served_by;
    served.model_id = text_in(result_, "model_id");
    // A backend such as `openai` names a protocol that every engine speaks.
    for (const char* const engine :
         {"vllm", "sglang", "atom", "trt", "tensorrt-llm", "lmdeploy", "tgi", "deepspeed-mii"}) {
      served.engine = text_in(result_, "backend").starts_with(engine) ? engine : served.engine;
    }
    for (const char* const key : {"spec_decode_acceptance_length", "accept_length"}) {
      if (const double length = number_or(key, 0); length >= 1) {
        served.acceptance_length = length;
      }
    }
    served.has_drafts = served.acceptance_length > 1.0 ||
                        number_or("spec_decode_num_drafts", 0) > 0 ||
                        number_or("spec_decode_acceptance_rate", 0) > 0;
    if (gives("server_info") && !text_in(value("server_info"), "model_path").empty()) {
      const Node& server = value("server_info");
      served.model_id = text_in(server, "model_path");
      served.engine = "sglang";
      served.is_self_reported = true;
      served.has_drafts = served.has_drafts || !text_in(server, "speculative_algorithm").empty();
    }
  }

  void refuse(const std::string& key, const std::string& cause) {
    problems_.push_back({run_.where, fmt::format("'{}' {}", key, cause), saved_result_remedy});
  }

  /// Zero if it is refused.
  double number(const std::string& key, double least, double most) {
    const double found = gives(key) ? number_in(value(key)).value_or(-1) : -1;
    if (found >= least && found <= most) {
      return found;
    }
    refuse(key, gives(key) ? fmt::format("must be a number from {} to {}", least, most)
                           : std::string("is missing"));
    return 0;
  }

  std::int64_t count(const std::string& key, double least, double most) {
    const double found = number(key, least, most);
    if (found != std::floor(found)) {
      refuse(key, "must be a whole number");
    }
    return std::llround(found);
  }

  double number_or(const std::string& key, double otherwise) const {
    return gives(key) ? number_in(value(key)).value_or(otherwise) : otherwise;
  }

  void refuse_failures() const {
    const double completed = number_or("completed", -1);
    // SGLang saves no count of requests, but its details list the failed ones too.
    const double listed = gives("errors") && value("errors").is_list()
                              ? static_cast<double>(value("errors").children().size())
                              : 0;
    const double failed =
        std::max(number_or("failed", 0), number_or("num_prompts", listed) - completed);
    if (completed < 0 || failed <= 0) {
      return;
    }
    std::string example;
    if (gives("errors")) {
      for (const Node& error : value("errors").children()) {
        if (example.empty() && !error.text().empty()) {
          example = ", the first with " + in_quotes(error.text());
        }
      }
    }
    throw InputError(run_.where,
                     fmt::format("{} of {} requests failed{}", failed, completed + failed, example),
                     "The load that they put on the server is unknown. Repeat the run, or leave "
                     "it out.");
  }

  void read_load() {
    constexpr double endless = std::numeric_limits<double>::infinity();
    if (gives("ramp_up_strategy")) {
      problems_.push_back({run_.where, "the run has a ramp-up", "Give runs at one rate each."});
    }
    if (const double rate = number("request_rate", 1e-6, endless); std::isfinite(rate)) {
      run_.rate = rate;
      run_.burstiness = gives("burstiness") ? number("burstiness", 1e-3, endless) : 1;
    }
    if (gives("max_concurrency")) {
      run_.concurrency = count("max_concurrency", 1, 1e9);
    } else if (!run_.rate && !has("max_concurrency")) {
      problems_.push_back({run_.where, "'max_concurrency' is missing, and the rate is infinite",
                           "Add it: the run's --max-concurrency, or null if it had none."});
    }
  }

  std::vector<double> by_request(const std::string& key, double least, double most) {
    std::vector<double> all;
    if (!gives(key)) {
      return all;
    }
    for (const Node& item : value(key).children()) {
      all.push_back(number_in(item).value_or(-1));
    }
    if (std::ssize(all) != run_.requests ||
        std::ranges::any_of(all, [&](double one) { return one < least || one > most; })) {
      refuse(key, fmt::format("must list {} numbers from {} to {}", run_.requests, least, most));
    }
    return all;
  }

  MeasuredLengths lengths(const std::string& total_key, const std::string& list_key) {
    const auto requests = static_cast<double>(run_.requests);
    MeasuredLengths found{count(total_key, requests, requests * max_token_count),
                          by_request(list_key, 0, max_token_count)};
    if (!found.each_tokens.empty() && problems_.empty()) {
      found.total_tokens =
          std::llround(std::accumulate(found.each_tokens.begin(), found.each_tokens.end(), 0.0));
    }
    return found;
  }

  /// A figure with no samples, such as the TPOT of one-token answers, is saved as zero or NaN.
  void read_figures() {
    for (const std::string_view name : compared_figures) {
      const std::string key(
          name == "mean_e2el_ms" && gives("mean_e2e_latency_ms") ? "mean_e2e_latency_ms" : name);
      if (gives(key) && number_or(key, -1) != 0) {
        run_.figures.emplace_back(name, number(key, 1e-6, 1e12));
      }
    }
    if (run_.figures.empty()) {
      problems_.push_back({run_.where,
                           "there is no 'mean_ttft_ms', 'mean_tpot_ms' or 'output_throughput'",
                           saved_result_remedy});
    }
  }

  const Node& result_;
  MeasuredRun run_;
  Problems problems_;
};

/// The runs that `feed` finds, as it passes a file or a text through the reader.
std::vector<MeasuredRun> runs_from(const std::string& path,
                                   const std::function<void(const JsonReader&)>& feed) {
  std::vector<MeasuredRun> runs;
  const auto is_used = [](const std::string& key) {
    return key != "itls" && key != "ttfts" && key != "generated_texts";
  };
  const auto add_runs = [&](const Node& value) {
    for (const Node& result :
         value.is_list() ? std::span(value.children()) : std::span(&value, 1)) {
      runs.push_back(MeasuredRunReader(result, value.where()).read());
    }
  };
  feed({is_used, add_runs, saved_result_remedy,
        "Remove 'itls' and 'generated_texts' from it. They are not used."});
  if (runs.empty()) {
    throw InputError({path}, "the file is empty", saved_result_remedy);
  }
  for (std::size_t index = 0; index < runs.size(); ++index) {
    runs[index].name = runs.size() == 1 ? path : fmt::format("{}, run {}", path, index + 1);
  }
  return runs;
}

}  // namespace

std::vector<MeasuredRun> read_measured_runs(const std::string& path) {
  return runs_from(path, [&](const JsonReader& reader) { reader.read(path); });
}

std::vector<MeasuredRun> parse_measured_runs(std::string json, const std::string& path) {
  return runs_from(path, [&](const JsonReader& reader) { reader.parse(std::move(json), path); });
}

}  // namespace orrery
