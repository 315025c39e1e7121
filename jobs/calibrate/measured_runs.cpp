#include "jobs/calibrate/measured_runs.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <numeric>
#include <sstream>
#include <utility>

#include "base/document.hpp"
#include "lp/traffic/traffic_settings.hpp"

namespace orrery {
namespace {

using ResultJson = nlohmann::json;

constexpr std::size_t max_result_bytes = std::size_t{1} << 30;
constexpr std::int64_t max_result_objects = 20'000;
constexpr double max_measured_requests = 1e6;
constexpr const char* saved_result_remedy =
    "Give a file as 'vllm bench serve --save-result' or SGLang's benchmark wrote it.";

std::string result_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::string block(std::size_t{1} << 16, '\0');
  while (file.read(block.data(), std::ssize(block)) || file.gcount() > 0) {
    text.append(block, 0, file.gcount());
    if (text.find('\0', text.size() - file.gcount()) != std::string::npos) {
      throw InputError({path}, "the file is binary, or UTF-16 text", "Give it as UTF-8 JSON.");
    }
    if (text.size() == block.size() && text.find('{') == std::string::npos) {
      return text;  // This much is enough to say what is wrong with it.
    }
    if (text.size() > max_result_bytes) {
      throw InputError({path}, "larger than 1 GiB",
                       "Remove 'itls' and 'generated_texts' from it. They are not used.");
    }
  }
  if (!file.eof()) {
    throw InputError({path}, std::string("cannot be read: ") + std::strerror(errno),
                     "Check the path.");
  }
  return text;
}

/// Python writes `Infinity` and `NaN`, which JSON lacks. They become numbers of the same length,
/// which does no harm inside a string. Zero already stands for a figure with no samples.
std::string with_standard_numbers(std::string text) {
  for (const auto& [word, number] :
       {std::pair<std::string_view, std::string_view>("Infinity", "1.0e+308"), {"NaN", "0.0"}}) {
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at)) {
      text.replace(at, word.size(), number);
    }
  }
  return text;
}

/// Parses one value, and leaves the stream after it: --append-result writes one after another.
ResultJson next_result(std::istream& stream, const std::string& path) {
  using Event = ResultJson::parse_event_t;
  std::streampos end = -1;
  std::int64_t objects = 0;
  ResultJson value = ResultJson::parse(stream, [&](int depth, Event event, ResultJson&) {
    // With a callback, the parser's time grows with the square of a list's objects.
    objects += event == Event::object_start ? 1 : 0;
    if (depth > max_document_depth || objects > max_result_objects) {
      throw InputError({path},
                       fmt::format("nested more than {} deep, or has over {} objects in one value",
                                   max_document_depth, max_result_objects),
                       saved_result_remedy);
    }
    if (depth == 0 && (event == Event::object_end || event == Event::array_end)) {
      end = stream.tellg();
      stream.seekg(0, std::ios::end);  // The parser wants nothing to follow.
    }
    return true;
  });
  if (end >= 0) {
    stream.clear();
    stream.seekg(end);
  }
  return value;
}

/// Takes one run from its JSON object, and finds all that is wrong with it.
class MeasuredRunReader {
 public:
  MeasuredRunReader(const ResultJson& result, Location where) : result_(result) {
    run_.where = std::move(where);
  }

  MeasuredRun read() {
    if (!result_.contains("completed") && !result_.contains("num_prompts")) {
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
  const ResultJson& value(const std::string& key) const { return result_.at(key); }
  bool gives(const std::string& key) const {
    return result_.contains(key) && !value(key).is_null();
  }

  static std::optional<double> number_in(const ResultJson& json) {
    const std::optional<double> found = json.is_string()   ? as_number(json.get<std::string>())
                                        : json.is_number() ? std::optional(json.get<double>())
                                                           : std::nullopt;
    return found >= 1e308 ? std::numeric_limits<double>::infinity() : found;
  }

  /// Empty unless `object` has text under `key`.
  static std::string text_in(const ResultJson& object, const char* key) {
    return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
  }

  void read_benchmark() {
    // vLLM's files may have any of SGLang's settings too, as metadata.
    run_.is_from_sglang =
        result_.contains("mean_e2e_latency_ms") || result_.contains("server_info") ||
        result_.contains("sharegpt_output_len") ||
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
      const ResultJson& server = value("server_info");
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
    const double listed = gives("errors") && value("errors").is_array()
                              ? static_cast<double>(value("errors").size())
                              : 0;
    const double failed =
        std::max(number_or("failed", 0), number_or("num_prompts", listed) - completed);
    if (completed < 0 || failed <= 0) {
      return;
    }
    std::string example;
    if (gives("errors")) {
      for (const ResultJson& error : value("errors")) {
        if (example.empty() && error.is_string() && !error.get<std::string>().empty()) {
          example = ", the first with " + in_quotes(error.get<std::string>());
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
    } else if (!run_.rate && !result_.contains("max_concurrency")) {
      problems_.push_back({run_.where, "'max_concurrency' is missing, and the rate is infinite",
                           "Add it: the run's --max-concurrency, or null if it had none."});
    }
  }

  std::vector<double> by_request(const std::string& key, double least, double most) {
    std::vector<double> all;
    if (!gives(key)) {
      return all;
    }
    for (const ResultJson& item : value(key)) {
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
        run_.figures.set(name, number(key, 1e-6, 1e12));
      }
    }
    if (run_.figures.children().empty()) {
      problems_.push_back({run_.where,
                           "there is no 'mean_ttft_ms', 'mean_tpot_ms' or 'output_throughput'",
                           saved_result_remedy});
    }
  }

  const ResultJson& result_;
  MeasuredRun run_;
  Problems problems_;
};

}  // namespace

std::vector<MeasuredRun> read_measured_runs(const std::string& path) {
  return parse_measured_runs(result_text(path), path);
}

std::vector<MeasuredRun> parse_measured_runs(std::string json, const std::string& path) {
  std::istringstream stream(with_standard_numbers(std::move(json)));
  const std::string_view text = stream.view();
  std::size_t counted_bytes = 0;
  Location counted{path, 1};
  // It is asked in the order of the file.
  const auto line_at = [&](std::size_t byte) {
    byte = std::clamp(byte, counted_bytes, text.size());
    counted.line += static_cast<int>(
        std::count(text.begin() + std::exchange(counted_bytes, byte), text.begin() + byte, '\n'));
    return counted;
  };
  std::vector<MeasuredRun> runs;
  while (!(stream >> std::ws).eof()) {
    const auto start = static_cast<std::size_t>(stream.tellg());
    ResultJson value;
    try {
      value = next_result(stream, path);
    } catch (const ResultJson::parse_error& error) {
      const std::size_t byte = start + error.byte;
      throw InputError(line_at(byte - 1),
                       byte > text.size() ? "the JSON is cut short"
                                          : fmt::format("not valid JSON at byte {}", byte),
                       saved_result_remedy);
    } catch (const ResultJson::out_of_range&) {
      throw InputError(line_at(start), "a number is too large", saved_result_remedy);
    }
    for (std::size_t index = 0; index < (value.is_array() ? value.size() : 1); ++index) {
      runs.push_back(
          MeasuredRunReader(value.is_array() ? value[index] : value, line_at(start)).read());
    }
  }
  if (runs.empty()) {
    throw InputError({path}, "the file is empty", saved_result_remedy);
  }
  for (std::size_t index = 0; index < runs.size(); ++index) {
    runs[index].name = runs.size() == 1 ? path : fmt::format("{}, run {}", path, index + 1);
  }
  return runs;
}

}  // namespace orrery
