#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/node.hpp"
#include "jobs/calibrate/served_by.hpp"

namespace orrery {

/// The figures that are compared, under their names in summary.json.
constexpr std::array<std::string_view, 10> compared_figures{
    "mean_ttft_ms", "median_ttft_ms", "p99_ttft_ms", "mean_tpot_ms", "median_tpot_ms",
    "p99_tpot_ms",  "median_itl_ms",  "p99_itl_ms",  "mean_e2el_ms", "output_throughput"};

/// The program that sent a run's requests, and wrote its result.
enum class BenchmarkClient : std::uint8_t { vllm, sglang, guidellm, aiperf };

/// The prompts, or the answers, of a run.
struct MeasuredLengths {
  std::int64_t total_tokens = 0;
  /// By request. Empty if the file does not list them.
  std::vector<double> each_tokens;
  /// Rising pairs of a share of the requests and the length that they are within, from 0 to 1.
  /// Empty if the file has no percentiles.
  std::vector<std::pair<double, double>> quantiles;
};

/// Which of a client's statistics a request is in. It loads the server either way.
enum class CountsIn : std::uint8_t { none, all_but_ttft, all };

/// One run of a benchmark, in which no request failed.
struct MeasuredRun {
  Location where;
  /// Its file and, if that holds several runs, which of them it is.
  std::string name;
  BenchmarkClient client = BenchmarkClient::vllm;
  ServedBy served_by;
  /// The --random-range-ratio, in its own benchmark's sense, if it is known.
  std::optional<double> range_ratio;
  /// For lengths that varied by an unknown amount: how far they are taken to lie on either side of
  /// their mean, as a share of it.
  double guessed_spread = 0;
  /// All that were sent.
  std::int64_t requests = 0;
  /// Requests per second. Absent if all were due at once.
  std::optional<double> rate;
  double burstiness = 1;
  std::optional<std::int64_t> concurrency;
  /// Its throughput is over at least this long, even if all was served sooner.
  double least_duration_s = 0;
  MeasuredLengths inputs;
  MeasuredLengths outputs;
  /// When each request was sent, on the client's clock. Empty if the file does not say.
  std::vector<double> start_times_s;
  /// In order of sending. Empty unless a warm-up, a cool-down or a time limit left some out.
  std::vector<CountsIn> counts_in;
  /// Those of `compared_figures` that it has. Each is positive.
  std::vector<std::pair<std::string, double>> figures;

  std::optional<double> figure(std::string_view figure_name) const;
};

struct ResultFile {
  std::vector<MeasuredRun> runs;
  /// Why it cannot be used.
  Problems problems;
  Problems warnings;
  /// False if no benchmark wrote it as a result. It then has a problem.
  bool is_result = false;
};

/// Reads a result of vLLM's or SGLang's benchmark, of GuideLLM or of AIPerf.
ResultFile read_result_file(const std::string& path);

}  // namespace orrery
