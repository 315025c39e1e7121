#pragma once

#include "orrery/job.hpp"
#include "orrery/summary.hpp"

namespace orrery::sdk {

/// Where a run calls `stop`, once, so that a debugger can take over. No result depends on it.
struct BreakAt {
  Time time{};
  /// Stops before this LP's first event at `time` or later. Without one, stops once every event
  /// before `time` is done.
  std::optional<std::string> lp{};
  /// Called on a worker, with words for the place. The run goes on when it returns.
  std::function<void(const std::string& place)> stop{};
};

/// A field that has no comment is the flag of `orrery run` with that name.
struct RunRequest {
  TopologyInput topology{};
  /// Whether the result lists the requests. That takes about 200 bytes for each.
  bool keep_requests = false;
  /// The folder for summary.json, requests.csv, report.html and the rest.
  std::optional<std::string> out{};
  std::optional<std::string> trace_out{};
  std::optional<std::string> timeline{};
  std::optional<std::string> control{};
  std::optional<Time> pause_at{};
  std::optional<BreakAt> break_at{};
  std::optional<std::chrono::nanoseconds> give_up_after{};
  /// Whether it is an InputError that a cost source declines a step.
  bool abort_on_refusal = false;
  bool no_leases = false;
  /// Whether the result has the text of requests.csv and of report.html.
  bool keep_files = false;
};

/// A row of requests.csv. A latency that the request does not have is absent.
struct RequestResult {
  std::uint64_t id = 0;
  Time arrival{};
  std::string replica{};
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  std::int64_t cached_tokens = 0;
  std::optional<Time> queue{};
  std::optional<Time> ttft{};
  std::optional<Time> tpot{};
  std::optional<Time> e2el{};
  std::int64_t preemptions = 0;
  /// `completed`, or why it failed.
  std::string outcome{};
  /// Empty for traffic that has no classes.
  std::string traffic_class{};
  /// Absent for a request that stands alone.
  std::optional<std::uint64_t> conversation{};
  /// From 1.
  std::int64_t turn = 1;
  std::int64_t attempts = 1;
};

struct RunResult {
  Summary summary{};
  /// In order of ending. Empty without `keep_requests`.
  std::vector<RequestResult> requests{};
  /// The simulated time that the run reached.
  Time ended_at{};
  /// If a host was lost in mid-run: which, and its LPs.
  std::optional<std::string> loss{};
  Problems warnings{};
  /// What `orrery run` prints.
  std::string text{};
  /// Empty without `keep_files`.
  std::string requests_csv{};
  std::string report_html{};
};

/// Simulates a topology. If it is cancelled once it has begun, or loses a host, it still returns
/// and writes a result, whose summary is not `complete`.
RunResult run(const RunRequest& request, const JobOptions& options = {});

/// summary.json, which `orrery run --json` prints.
std::string to_json(const RunResult& result);

}  // namespace orrery::sdk
