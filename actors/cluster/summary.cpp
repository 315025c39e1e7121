#include "cluster/summary.hpp"

#include <numeric>

#include "base/node_of.hpp"
#include "cluster/bottleneck.hpp"
#include "cluster/fleet_summary.hpp"
#include "cluster/sureness.hpp"
#include "lp/traffic/trace/trace_outline.hpp"
#include "spec/evidence/measured_cells.hpp"

namespace orrery {
namespace {

constexpr int summary_schema_version = 1;

std::optional<double> ratio(std::int64_t count, double whole) {
  return whole > 0 ? std::optional(static_cast<double>(count) / whole) : std::nullopt;
}

sdk::Latency statistics_of(const Distribution& samples) {
  return {samples.mean_ms(), samples.percentile_ms(50), samples.std_ms(), samples.percentile_ms(90),
          samples.percentile_ms(99)};
}

/// Absent unless the cap on concurrency can hold a request past a time of its own.
std::optional<sdk::ConcurrencyWait> concurrency_wait_of(const Topology& topology,
                                                        const RunResult& run) {
  if (!topology.traffic || !topology.traffic->concurrency || !topology.traffic->is_open_loop()) {
    return std::nullopt;
  }
  const Distribution& waits = run.results.cap_wait;
  return sdk::ConcurrencyWait{
      static_cast<std::int64_t>(waits.moments().count), waits.mean_ms(), waits.percentile_ms(99),
      topology.slo ? std::optional(run.results.missed_by_cap_wait) : std::nullopt, run.never_sent};
}

/// Under their keys in summary.json.
sdk::Named<std::optional<double>> latency_figures(const sdk::Summary& summary) {
  sdk::Named<std::optional<double>> figures;
  for (const auto& [metric, latency] : {std::pair("ttft", summary.ttft),
                                        {"tpot", summary.tpot},
                                        {"itl", summary.itl},
                                        {"e2el", summary.e2el}}) {
    for (const auto& [statistic, value] : {std::pair("mean", latency.mean_ms),
                                           {"median", latency.median_ms},
                                           {"std", latency.std_ms},
                                           {"p90", latency.p90_ms},
                                           {"p99", latency.p99_ms}}) {
      figures.emplace_back(std::string(statistic) + "_" + metric + "_ms", value);
    }
  }
  return figures;
}

Node concurrency_wait_node(const sdk::ConcurrencyWait& wait) {
  return Node::map({{"requests", wait.requests},
                    {"mean_ms", wait.mean_ms},
                    {"p99_ms", wait.p99_ms},
                    {"missed_slo", wait.missed_slo},
                    {"never_sent", wait.never_sent}});
}

void add_sureness(const Topology& topology, const Deployment& deployment, sdk::Summary& summary) {
  const auto completed = static_cast<double>(summary.completed);
  const double output_tokens = ratio(summary.total_output_tokens, completed).value_or(0);
  // Little's law gives the requests in flight.
  const auto [evidence, factors] = sureness_of(
      deployment, {summary.request_throughput.value_or(0) * summary.e2el.mean_ms.value_or(0) / 1000,
                   ratio(summary.total_input_tokens, completed).value_or(0), output_tokens});
  summary.evidence = evidence;
  summary.expected_range = {range_around(summary.tpot.mean_ms, factors.mean_tpot_ms),
                            range_around(summary.ttft.mean_ms, factors.mean_ttft_ms),
                            range_around(summary.output_throughput, factors.output_throughput)};
  // However fast the real server is, it serves no more than it is sent.
  const std::optional<TrafficSettings>& traffic = topology.traffic;
  if (auto& range = summary.expected_range.output_throughput;
      range && traffic && traffic->rate && !traffic->has_conversations()) {
    const double most = std::max(summary.output_throughput.value(), *traffic->rate * output_tokens);
    range = {std::min(range->low, most), std::min(range->high, most)};
  }
}

}  // namespace

std::string_view outcome_name(Outcome outcome) {
  constexpr std::array<std::string_view, outcome_count> names{
      "completed",        "no_tokens",    "exceeds_max_model_len",
      "exceeds_kv_cache", "replica_lost", "exceeds_max_num_batched_tokens",
      "timed_out",        "rejected"};
  return names[static_cast<std::size_t>(outcome)];
}

std::int64_t ended_count(const ResultsReport& results) {
  return std::reduce(results.count_by_outcome.begin(), results.count_by_outcome.end());
}

std::optional<double> slo_attainment(const Topology& topology, const RunResult& run) {
  const auto requests = static_cast<double>(ended_count(run.results) + run.never_sent);
  return topology.slo ? ratio(run.results.met_slo, requests) : std::nullopt;
}

sdk::Named<std::int64_t> failures_of(const ResultsReport& results) {
  sdk::Named<std::int64_t> failures;
  for (std::size_t outcome = 1; outcome < outcome_count; ++outcome) {
    if (const std::int64_t count = results.count_by_outcome[outcome]; count > 0) {
      failures.emplace_back(outcome_name(static_cast<Outcome>(outcome)), count);
    }
  }
  return failures;
}

sdk::Named<MemoryPlan> memory_by_pool(const Deployment& deployment) {
  sdk::Named<MemoryPlan> memory;
  for (const Pool& pool : deployment.pools) {
    memory.emplace_back(pool.name, pool.memory);
  }
  return memory;
}

sdk::Summary summary_of_figures(const Topology& topology, const Deployment& deployment,
                                const RunResult& run) {
  const ResultsReport& results = run.results;
  const EngineTotals& totals = run.engines.totals;
  const std::int64_t completed = results.count_by_outcome[0];
  const double duration_s = results.last_ending_at.seconds();
  sdk::Summary summary{
      .complete = run.clock.complete,
      .completed = completed,
      .failed = ended_count(results) - completed,
      .duration_s = duration_s,
      .total_input_tokens = results.input_tokens,
      .total_output_tokens = results.output_tokens,
      .request_throughput = ratio(completed, duration_s),
      .output_throughput = ratio(results.output_tokens, duration_s),
      .total_token_throughput = ratio(results.input_tokens + results.output_tokens, duration_s),
      .request_goodput = topology.slo ? ratio(results.met_slo, duration_s) : std::nullopt,
      .ttft = statistics_of(results.ttft),
      .tpot = statistics_of(results.tpot),
      .itl = statistics_of(run.engines.itl),
      .e2el = statistics_of(results.e2el),
      .gpu_hours_by_pool = run.gpu_hours,
      .slo_attainment = slo_attainment(topology, run),
      .concurrency_wait = concurrency_wait_of(topology, run),
      .trace = outline_of_trace(topology.traffic),
      .preemptions = totals.preemptions,
      .engine_steps = run.engines.steps,
      .prefix_cache_hit_tokens = totals.hit_tokens,
      .prefix_cache_queried_tokens = totals.queried_tokens,
      .prefix_cache_cpu_hit_tokens = totals.cpu_hit_tokens,
      .kv_transfers = {totals.transfers, totals.transferred_tokens,
                       ratio(totals.transfer_ns, 1e6 * static_cast<double>(totals.transfers))},
      .failures = failures_of(results),
      .retries = run.retries,
      .memory = memory_by_pool(deployment),
      .cost = summary_of(run.cost)};
  for (const auto& [pool, hours] : run.gpu_hours) {
    summary.gpu_hours = summary.gpu_hours.value_or(0) + hours;
  }
  if (summary.slo_attainment) {
    summary.slo_met = *summary.slo_attainment >= topology.slo->attainment;
  }
  return summary;
}

sdk::Summary make_summary(const Topology& topology, const Deployment& deployment,
                          const RunResult& run) {
  sdk::Summary summary = summary_of_figures(topology, deployment, run);
  add_sureness(topology, deployment, summary);
  summary.ttft_breakdown_ms = ttft_breakdown_of(run.results);
  summary.models = models_of(deployment, run);
  summary.lora = lora_of(deployment, run);
  summary.limit = limit_of(topology, run, summary);
  return summary;
}

std::optional<double> figure_named(const sdk::Summary& summary, std::string_view key) {
  if (key == "output_throughput") {
    return summary.output_throughput;
  }
  for (const auto& [name, value] : latency_figures(summary)) {
    if (name == key) {
      return value;
    }
  }
  throw std::invalid_argument("a summary has no figure " + std::string(key));
}

Node to_node(const sdk::Summary& summary) {
  Node node = Node::map({
      {"schema_version", summary_schema_version},
      {"complete", summary.complete},
      {"completed", summary.completed},
      {"failed", summary.failed},
      {"duration", summary.duration_s},
      {"total_input_tokens", summary.total_input_tokens},
      {"total_output_tokens", summary.total_output_tokens},
      {"request_throughput", summary.request_throughput},
      {"output_throughput", summary.output_throughput},
      {"total_token_throughput", summary.total_token_throughput},
      {"request_goodput", summary.request_goodput},
  });
  for (const auto& [key, value] : latency_figures(summary)) {
    node.set(key, value);
  }
  node.set("ttft_breakdown_ms", summary.ttft.mean_ms ? map_of(summary.ttft_breakdown_ms) : Node())
      .set("limit", to_node(summary.limit));
  const auto& wait = summary.concurrency_wait;
  const sdk::KvTransfers& transfers = summary.kv_transfers;
  return node.set("expected_range", to_node(summary.expected_range))
      .set("evidence", to_node(summary.evidence))
      .set("gpu_hours", summary.gpu_hours)
      .set("gpu_hours_by_pool", map_of(summary.gpu_hours_by_pool))
      .set("models", to_node(summary.models))
      .set("lora", to_node(summary.lora))
      .set("slo_attainment", summary.slo_attainment)
      .set("slo_met", summary.slo_met)
      .set("concurrency_wait", wait ? concurrency_wait_node(*wait) : Node())
      .set("trace", to_node(summary.trace))
      .set("preemptions", summary.preemptions)
      .set("engine_steps", summary.engine_steps)
      .set("prefix_cache_hit_tokens", summary.prefix_cache_hit_tokens)
      .set("prefix_cache_queried_tokens", summary.prefix_cache_queried_tokens)
      .set("prefix_cache_cpu_hit_tokens", summary.prefix_cache_cpu_hit_tokens)
      .set("kv_transfers", Node::map({{"count", transfers.count},
                                      {"tokens", transfers.tokens},
                                      {"mean_ms", transfers.mean_ms}}))
      .set("failures", map_of(summary.failures))
      .set("retries", summary.retries)
      .set("memory", map_of(summary.memory, [](const MemoryPlan& plan) { return to_node(plan); }))
      .set("cost", to_node(summary.cost));
}

}  // namespace orrery
