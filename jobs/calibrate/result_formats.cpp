#include "jobs/calibrate/result_formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lp/traffic/workload.hpp"

namespace orrery {

const Node& value_in(const Node& json, std::string_view path) {
  static const Node absent;
  if (path.empty()) {
    return json;
  }
  if (json.is_list()) {
    return json.children().empty() ? absent : value_in(json.children().front(), path);
  }
  const std::size_t end = std::min(path.find('.'), path.size());
  const Node* const child = json.find(path.substr(0, end));
  return child == nullptr ? absent : value_in(*child, path.substr(std::min(end + 1, path.size())));
}

std::string text_in(const Node& json, std::string_view path) {
  const Node& value = value_in(json, path);
  return value.kind() == Node::Kind::text ? value.text() : "";
}

std::optional<double> number_in(const Node& json, std::string_view path) {
  const std::optional<double> found = as_number(value_in(json, path));
  return found >= 1e308 ? std::numeric_limits<double>::infinity() : found;
}

double RunDraft::number(const std::string& path, double least, double most) {
  if (const double found = number_or(path, -1); found >= least && found <= most) {
    return found;
  }
  refuse(gives(path) ? fmt::format("'{}' must be a number from {} to {}", path, least, most)
                     : fmt::format("'{}' is missing", path));
  return 0;
}

std::int64_t RunDraft::count(const std::string& path, double least, double most) {
  const double found = number(path, least, most);
  if (found != std::floor(found)) {
    refuse(fmt::format("'{}' must be a whole number", path));
  }
  return std::llround(found);
}

MeasuredLengths RunDraft::lengths_from(const std::string& mean, const std::string& statistics,
                                       const std::string& percentiles) {
  MeasuredLengths lengths{
      std::llround(number(mean, 1, max_token_count) * static_cast<double>(run.requests))};
  if (!gives(statistics + ".min") || !gives(statistics + ".max")) {
    return lengths;
  }
  const double least = number(statistics + ".min", 0, max_token_count);
  const double most = number(statistics + ".max", least, max_token_count);
  lengths.quantiles = {{0, least}};
  for (const int percent : {1, 5, 10, 25, 50, 75, 90, 95, 99}) {
    // GuideLLM writes p05, and AIPerf p5.
    const double tokens = number_or(fmt::format("{}.p{}", percentiles, percent),
                                    number_or(fmt::format("{}.p0{}", percentiles, percent), -1));
    if (tokens >= lengths.quantiles.back().second && tokens <= most) {
      lengths.quantiles.emplace_back(percent / 100.0, tokens);
    }
  }
  lengths.quantiles.emplace_back(1, most);
  return lengths;
}

void RunDraft::add_figure(std::string_view name, const std::string& path, double scale) {
  // A figure with no samples, such as the TPOT of one-token answers, is saved as zero or NaN.
  if (gives(path) && number_or(path, -1) != 0) {
    run.figures.emplace_back(name, scale * number(path, 1e-6, 1e15));
  }
}

void RunDraft::correct_rate(double duration_s, double median_e2el_s, double p99_e2el_s) {
  const double short_s = std::min(p99_e2el_s, median_e2el_s / 2);
  const auto gaps = static_cast<double>(run.requests - 1);
  if (is_sound() && run.rate && std::isfinite(run.burstiness) && !run.concurrency && gaps > 0 &&
      short_s > 0 && duration_s > p99_e2el_s && std::isfinite(duration_s)) {
    run.rate = gaps / std::clamp(gaps / *run.rate, duration_s - p99_e2el_s, duration_s - short_s);
  }
}

void RunDraft::refuse(const std::string& cause, const std::string& remedy) {
  problems_.push_back({run.where, cause, remedy});
}

void RunDraft::refuse_failures(double failed, double all, const std::string& first_error) const {
  if (failed > 0) {
    throw InputError(
        run.where,
        fmt::format("{} of {} requests failed{}", failed, all,
                    first_error.empty() ? "" : ", the first with " + in_quotes(first_error)),
        "The load that they put on the server is unknown. Repeat the run, or leave it out.");
  }
}

MeasuredRun RunDraft::finish() {
  if (run.figures.empty()) {
    refuse("there is no 'mean_ttft_ms', 'mean_tpot_ms', 'output_throughput' or figure like them");
  }
  throw_if_any(problems_);
  return run;
}

}  // namespace orrery
