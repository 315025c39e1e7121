#pragma once

// A reader for each benchmark's result, and what they share. Each throws InputError with all that
// is wrong with a run.

#include "jobs/calibrate/measured_runs.hpp"

namespace orrery {

constexpr double max_measured_requests = 1e6;
constexpr const char* saved_result_remedy =
    "Give a result as 'vllm bench serve --save-result', SGLang's benchmark, GuideLLM or AIPerf "
    "wrote it, in JSON.";

/// One run of `vllm bench serve` or of SGLang's benchmark, which grew from the same script.
MeasuredRun read_bench_serve_run(const Node& result, const Location& where);

/// One of the `benchmarks` of a report.
MeasuredRun read_guidellm_run(const Node& benchmark, const Node& report, const Location& where);

MeasuredRun read_aiperf_run(const Node& summary, const Location& where);
/// Takes each request's lengths and time from the records that AIPerf wrote beside the summary,
/// if they are there and are of this run.
void add_aiperf_records(const std::string& summary_path, MeasuredRun& run);

/// The value at a dotted path, in which a list stands for its first item. Null if there is none.
const Node& value_in(const Node& json, std::string_view path);
/// Empty unless there is text at the path.
std::string text_in(const Node& json, std::string_view path);
std::optional<double> number_in(const Node& json, std::string_view path);

/// A run in the making, and the JSON object that it is read from.
class RunDraft {
 public:
  RunDraft(const Node& json, const Location& where, BenchmarkClient client)
      : run{.where = where, .client = client}, json_(json) {}

  bool gives(std::string_view path) const { return !value_in(json_, path).is_null(); }
  double number_or(std::string_view path, double otherwise) const {
    return number_in(json_, path).value_or(otherwise);
  }
  /// These two give zero for what they refuse.
  double number(const std::string& path, double least, double most);
  std::int64_t count(const std::string& path, double least, double most);
  /// `statistics` has `min` and `max`, and `percentiles` has keys such as `p50`.
  MeasuredLengths lengths_from(const std::string& mean, const std::string& statistics,
                               const std::string& percentiles);
  /// Does nothing for a figure that is absent, or has no samples.
  void add_figure(std::string_view name, const std::string& path, double scale = 1);
  /// With random gaps, a run of 100 requests is often 10% off its rate. Its duration shows that, as
  /// far as the time of its last answer is known.
  void correct_rate(double duration_s, double median_e2el_s, double p99_e2el_s);

  void refuse(const std::string& cause, const std::string& remedy = saved_result_remedy);
  void refuse_ramp() { refuse("the run has a ramp-up", "Give runs at one load each."); }
  /// Throws at once, since nothing else about such a run matters.
  void refuse_failures(double failed, double all, const std::string& first_error) const;
  bool is_sound() const { return problems_.empty(); }
  MeasuredRun finish();

  MeasuredRun run;

 private:
  const Node& json_;
  Problems problems_;
};

}  // namespace orrery
