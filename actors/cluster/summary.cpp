#include "cluster/summary.hpp"

#include <numeric>

#include "lp/traffic/trace_outline.hpp"

namespace orrery {
namespace {

constexpr int summary_schema_version = 1;

std::optional<double> ratio(std::int64_t count, double whole) {
  return whole > 0 ? std::optional(static_cast<double>(count) / whole) : std::nullopt;
}

void add_gpu_hours(Node& summary, const std::map<std::string, double>& hours_by_pool) {
  std::optional<double> total;
  Node parts = Node::map();
  for (const auto& [pool, hours] : hours_by_pool) {
    total = total.value_or(0) + hours;
    parts.append(hours, pool);
  }
  summary.set("gpu_hours", total).set("gpu_hours_by_pool", parts);
}

void add_statistics(Node& summary, const std::string& metric, const Distribution& samples) {
  summary.set("mean_" + metric + "_ms", samples.mean_ms());
  summary.set("median_" + metric + "_ms", samples.percentile_ms(50));
  summary.set("std_" + metric + "_ms", samples.std_ms());
  summary.set("p90_" + metric + "_ms", samples.percentile_ms(90));
  summary.set("p99_" + metric + "_ms", samples.percentile_ms(99));
}

Node transfers_of(const EngineTotals& totals) {
  return Node::map(
      {{"count", totals.transfers},
       {"tokens", totals.transferred_tokens},
       {"mean_ms", ratio(totals.transfer_ns, 1e6 * static_cast<double>(totals.transfers))}});
}

/// Null unless the cap on concurrency can hold a request past a time of its own.
Node concurrency_wait_of(const Topology& topology, const RunResult& run) {
  if (!topology.traffic || !topology.traffic->concurrency || !topology.traffic->is_open_loop()) {
    return {};
  }
  const Distribution& waits = run.results.cap_wait;
  return Node::map({{"requests", waits.moments().count},
                    {"mean_ms", waits.mean_ms()},
                    {"p99_ms", waits.percentile_ms(99)},
                    {"missed_slo", topology.slo ? Node(run.results.missed_by_cap_wait) : Node()},
                    {"never_sent", run.never_sent}});
}

}  // namespace

std::string_view outcome_name(Outcome outcome) {
  constexpr std::array<std::string_view, outcome_count> names{
      "completed", "no_tokens", "exceeds_max_model_len", "exceeds_kv_cache", "replica_lost"};
  return names[static_cast<std::size_t>(outcome)];
}

std::int64_t ended_count(const ResultsReport& results) {
  return std::reduce(results.count_by_outcome.begin(), results.count_by_outcome.end());
}

std::optional<double> slo_attainment(const Topology& topology, const RunResult& run) {
  const auto requests = static_cast<double>(ended_count(run.results) + run.never_sent);
  return topology.slo ? ratio(run.results.met_slo, requests) : std::nullopt;
}

FailureCounts failures_of(const ResultsReport& results) {
  FailureCounts failures;
  for (std::size_t outcome = 1; outcome < outcome_count; ++outcome) {
    if (const std::int64_t count = results.count_by_outcome[outcome]; count > 0) {
      failures.emplace_back(outcome_name(static_cast<Outcome>(outcome)), count);
    }
  }
  return failures;
}

Node failures_node(const FailureCounts& failures) {
  Node node = Node::map();
  for (const auto& [cause, count] : failures) {
    node.append(count, cause);
  }
  return node;
}

Node make_summary(const Topology& topology, const Deployment& deployment, const RunResult& run) {
  const ResultsReport& results = run.results;
  const std::int64_t completed = results.count_by_outcome[0];
  const double duration_s = results.last_ending_at.seconds();
  Node summary = Node::map({
      {"schema_version", summary_schema_version},
      {"complete", run.clock.complete},
      {"completed", completed},
      {"failed", ended_count(results) - completed},
      {"duration", duration_s},
      {"total_input_tokens", results.input_tokens},
      {"total_output_tokens", results.output_tokens},
      {"request_throughput", ratio(completed, duration_s)},
      {"output_throughput", ratio(results.output_tokens, duration_s)},
      {"total_token_throughput", ratio(results.input_tokens + results.output_tokens, duration_s)},
      {"request_goodput", topology.slo ? ratio(results.met_slo, duration_s) : std::nullopt},
  });
  add_statistics(summary, "ttft", results.ttft);
  add_statistics(summary, "tpot", results.tpot);
  add_statistics(summary, "itl", run.engines.itl);
  add_statistics(summary, "e2el", results.e2el);
  add_gpu_hours(summary, run.gpu_hours);
  const std::optional<double> attainment = slo_attainment(topology, run);
  return summary.set("slo_attainment", attainment)
      .set("slo_met", attainment ? Node(*attainment >= topology.slo->attainment) : Node())
      .set("concurrency_wait", concurrency_wait_of(topology, run))
      .set("trace", to_node(outline_of_trace(topology.traffic)))
      .set("preemptions", run.engines.totals.preemptions)
      .set("engine_steps", run.engines.steps)
      .set("prefix_cache_hit_tokens", run.engines.totals.hit_tokens)
      .set("prefix_cache_queried_tokens", run.engines.totals.queried_tokens)
      .set("prefix_cache_cpu_hit_tokens", run.engines.totals.cpu_hit_tokens)
      .set("kv_transfers", transfers_of(run.engines.totals))
      .set("failures", failures_node(failures_of(results)))
      .set("retries", run.retries)
      .set("memory", memory_by_pool(deployment))
      .set("cost", to_node(run.cost));
}

}  // namespace orrery
