#pragma once

#include <map>

#include "orrery/evidence.hpp"
#include "orrery/summary_parts.hpp"

namespace orrery::sdk {

/// The statistics of one latency. All are absent if there was no sample.
struct Latency {
  std::optional<double> mean_ms{};
  std::optional<double> median_ms{};
  std::optional<double> std_ms{};
  std::optional<double> p90_ms{};
  std::optional<double> p99_ms{};
};

/// The requests that the cap on concurrency held back past their own time of arrival.
struct ConcurrencyWait {
  std::int64_t requests = 0;
  std::optional<double> mean_ms{};
  std::optional<double> p99_ms{};
  /// Those that missed the SLO by this wait alone. Absent without an SLO.
  std::optional<std::int64_t> missed_slo{};
  /// Those that still waited when the traffic's `duration` ended.
  std::int64_t never_sent = 0;
};

/// KV that went from prefill replicas to decode replicas.
struct KvTransfers {
  std::int64_t count = 0;
  std::int64_t tokens = 0;
  std::optional<double> mean_ms{};
};

/// What holds a deployment back. docs/results.md lists the causes.
struct Limit {
  std::string cause{};
  /// The share of the requests' time that they wait for it. Absent if the cause is no wait.
  std::optional<double> wait_share{};
  /// The term that takes the largest share of the steps' time.
  std::string step_term{};
  double step_term_share = 0;
  /// The same, for a person.
  std::string text{};
};

/// The requests of one class. Its figures are those of a Summary, and its rates are over the same
/// duration.
struct ClassSummary {
  std::int64_t completed = 0;
  std::int64_t failed = 0;
  std::int64_t total_input_tokens = 0;
  std::int64_t total_output_tokens = 0;
  std::optional<double> request_throughput{};
  std::optional<double> output_throughput{};
  std::optional<double> total_token_throughput{};
  std::optional<double> request_goodput{};
  Latency ttft{};
  Latency tpot{};
  Latency itl{};
  Latency e2el{};
  std::optional<double> slo_attainment{};
  std::optional<bool> slo_met{};
  std::optional<TraceOutline> trace{};
  Named<std::int64_t> failures{};
  std::int64_t retries = 0;
  Named<double> ttft_breakdown_ms{};
  Named<std::int64_t> retries_by_cause{};
  std::int64_t wasted_input_tokens = 0;
  std::int64_t wasted_output_tokens = 0;
};

/// The figures of summary.json, under the same names. What is null there is absent here.
struct Summary {
  /// False if the run was cancelled or lost a host. It then counts the requests that had ended.
  bool complete = false;
  std::int64_t completed = 0;
  std::int64_t failed = 0;
  double duration_s = 0;
  std::int64_t total_input_tokens = 0;
  std::int64_t total_output_tokens = 0;
  /// These four are per second.
  std::optional<double> request_throughput{};
  std::optional<double> output_throughput{};
  std::optional<double> total_token_throughput{};
  std::optional<double> request_goodput{};
  /// `p99_ttft_ms` of the file is `ttft.p99_ms`.
  Latency ttft{};
  Latency tpot{};
  Latency itl{};
  Latency e2el{};
  std::optional<double> gpu_hours{};
  std::map<std::string, double> gpu_hours_by_pool{};
  std::optional<double> slo_attainment{};
  std::optional<bool> slo_met{};
  std::optional<ConcurrencyWait> concurrency_wait{};
  std::optional<TraceOutline> trace{};
  std::int64_t preemptions = 0;
  std::int64_t engine_steps = 0;
  std::int64_t prefix_cache_hit_tokens = 0;
  std::int64_t prefix_cache_queried_tokens = 0;
  std::int64_t prefix_cache_cpu_hit_tokens = 0;
  KvTransfers kv_transfers{};
  /// By outcome. They add up to `failed`.
  Named<std::int64_t> failures{};
  std::int64_t retries = 0;
  /// By pool.
  Named<MemoryPlan> memory{};
  CostSummary cost{};
  ExpectedRange expected_range{};
  Evidence evidence{};
  /// They add up to `ttft.mean_ms`.
  Named<double> ttft_breakdown_ms{};
  std::optional<Limit> limit{};
  /// By the name with which requests ask for it.
  Named<ModelSummary> models{};
  /// Absent if no pool has `enable_lora`.
  std::optional<LoraSummary> lora{};
  /// They add up to `retries`.
  Named<std::int64_t> retries_by_cause{};
  /// Computed for attempts that timed out.
  std::int64_t wasted_input_tokens = 0;
  std::int64_t wasted_output_tokens = 0;
  /// They are neither `completed` nor `failed`.
  std::int64_t warmup_requests = 0;
  /// In order of name. Empty for traffic that has no classes.
  Named<ClassSummary> classes{};
};

}  // namespace orrery::sdk
