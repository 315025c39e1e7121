#include "cli/measured_runs.hpp"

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

#include "lp/traffic/traffic_settings.hpp"
#include "spec/document.hpp"

namespace orrery {
namespace {

using ResultJson = nlohmann::json;

constexpr std::size_t max_result_bytes = std::size_t{1} << 30;
constexpr double max_measured_requests = 1e6;
constexpr const char* saved_result_remedy =
    "Give a file as 'vllm bench serve --save-result' wrote it.";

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

/// Python writes `Infinity` and `NaN`, which JSON lacks. They become strings of the same length.
/// Refuses deep nesting on the way, which the parser does not bound.
std::string with_standard_numbers(std::string text, const std::string& path) {
  bool in_string = false;
  std::int64_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      in_string = !in_string;
    } else if (in_string) {
      at += text[at] == '\\' ? 1 : 0;
    } else if (text[at] == ']' || text[at] == '}') {
      --depth;
    } else if ((text[at] == '[' || text[at] == '{') && ++depth > max_document_depth) {
      throw InputError({path}, fmt::format("nested more than {} deep", max_document_depth),
                       saved_result_remedy);
    } else if (text[at] == 'I' && text.compare(at, 8, "Infinity") == 0) {
      text.replace(at, 8, "\"inf\"   ");
      at += 7;
    } else if (text[at] == 'N' && text.compare(at, 3, "NaN") == 0) {
      text.replace(at, 3, "\"\" ");
      at += 2;
    }
  }
  return text;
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
    run_.model_id = gives("model_id") && value("model_id").is_string()
                        ? value("model_id").get<std::string>()
                        : "";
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
    if (json.is_string()) {
      return as_number(json.get<std::string>());
    }
    return json.is_number() ? std::optional(json.get<double>()) : std::nullopt;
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
    const double failed = std::max(number_or("failed", 0), number_or("num_prompts", 0) - completed);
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
      const std::string key(name);
      if (gives(key) && number_or(key, -1) != 0 && value(key).dump() != R"("")") {
        run_.figures.set(key, number(key, 1e-6, 1e12));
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
  std::istringstream stream(with_standard_numbers(std::move(json), path));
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
  // --append-result writes one object after another.
  while (!(stream >> std::ws).eof()) {
    const auto start = static_cast<std::size_t>(stream.tellg());
    ResultJson value;
    try {
      stream >> value;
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
