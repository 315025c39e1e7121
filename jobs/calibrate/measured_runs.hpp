#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/node.hpp"
#include "jobs/calibrate/served_by.hpp"

namespace orrery {

/// The figures that are compared, under their names in a result file and in summary.json.
constexpr std::array<std::string_view, 10> compared_figures{
    "mean_ttft_ms", "median_ttft_ms", "p99_ttft_ms", "mean_tpot_ms", "median_tpot_ms",
    "p99_tpot_ms",  "median_itl_ms",  "p99_itl_ms",  "mean_e2el_ms", "output_throughput"};

/// The prompts, or the answers, of a run.
struct MeasuredLengths {
  std::int64_t total_tokens = 0;
  /// By request. Empty unless the run was saved with --save-detailed.
  std::vector<double> each_tokens;
};

/// One run of `vllm bench serve` or of SGLang's benchmark, in which every request completed.
struct MeasuredRun {
  Location where;
  /// Its file and, if that holds several runs, which of them it is.
  std::string name;
  ServedBy served_by;
  bool is_from_sglang = false;
  /// The --random-range-ratio, in its own benchmark's sense, if the file has it.
  std::optional<double> range_ratio;
  std::int64_t requests = 0;
  /// Requests per second. Absent if all were due at once.
  std::optional<double> rate;
  double burstiness = 1;
  std::optional<std::int64_t> concurrency;
  MeasuredLengths inputs;
  MeasuredLengths outputs;
  /// When each request was sent, on the client's clock. Empty if the file does not say.
  std::vector<double> start_times_s;
  /// Those of `compared_figures` that it has. Each is positive.
  std::vector<std::pair<std::string, double>> figures;
};

/// The runs in a file that `vllm bench serve --save-result` or SGLang's benchmark wrote.
/// Throws InputError.
std::vector<MeasuredRun> read_measured_runs(const std::string& path);
/// The same from the file's text.
std::vector<MeasuredRun> parse_measured_runs(std::string json, const std::string& path);

}  // namespace orrery
