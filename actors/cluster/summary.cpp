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
  if (!topology.traffic || !topology.traffic->any(&TrafficSettings::can_hold_back)) {
    return std::nullopt;
  }
  const Distribution& waits = run.results.cap_wait;
  return sdk::ConcurrencyWait{
      static_cast<std::int64_t>(waits.moments().count), waits.mean_ms(), waits.percentile_ms(99),
      topology.has_slo() ? std::optional(run.results.missed_by_cap_wait) : std::nullopt,
      std::reduce(run.never_sent.begin(), run.never_sent.end())};
}

sdk::Named<std::int64_t> by_outcome(const std::array<std::int64_t, outcome_count>& counts) {
  sdk::Named<std::int64_t> named;
  for (std::size_t outcome = 1; outcome < outcome_count; ++outcome) {
    if (counts[outcome] > 0) {
      named.emplace_back(outcome_name(static_cast<Outcome>(outcome)), counts[outcome]);
    }
  }
  return named;
}

/// The requests of a class that an SLO would judge.
std::int64_t due_count(const RunResult& run, std::size_t index) {
  return ended_count(run.results.of_class(index)) +
         (run.never_sent.empty() ? 0 : run.never_sent[index]);
}

std::optional<double> class_attainment(const RunResult& run, std::size_t index) {
  return ratio(run.results.of_class(index).met_slo, static_cast<double>(due_count(run, index)));
}

// A Summary and a ClassSummary have these figures under the same names.

template <class Figures>
Figures request_figures(const ResultsReport& results, const Distribution& itl, double duration_s,
                        bool has_slo) {
  const std::int64_t completed = results.count_by_outcome[0];
  Figures figures{
      .completed = completed,
      .failed = ended_count(results) - completed,
      .total_input_tokens = results.input_tokens,
      .total_output_tokens = results.output_tokens,
      .request_throughput = ratio(completed, duration_s),
      .output_throughput = ratio(results.output_tokens, duration_s),
      .total_token_throughput = ratio(results.input_tokens + results.output_tokens, duration_s),
      .request_goodput = has_slo ? ratio(results.met_slo, duration_s) : std::nullopt,
      .ttft = statistics_of(results.ttft),
      .tpot = statistics_of(results.tpot),
      .itl = statistics_of(itl),
      .e2el = statistics_of(results.e2el),
      .failures = failures_of(results),
      .retries = std::reduce(results.retries_by_outcome.begin(), results.retries_by_outcome.end())};
  figures.ttft_breakdown_ms = ttft_breakdown_of(results);
  figures.retries_by_cause = by_outcome(results.retries_by_outcome);
  figures.wasted_input_tokens = results.wasted_input_tokens;
  figures.wasted_output_tokens = results.wasted_output_tokens;
  return figures;
}

/// Under their keys in summary.json.
template <class Figures>
sdk::Named<std::optional<double>> latency_figures(const Figures& summary) {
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

/// Adds those that `vllm bench serve` has.
template <class Figures>
Node with_benchmark_figures(Node node, const Figures& figures, double duration_s) {
  node.set("completed", figures.completed)
      .set("failed", figures.failed)
      .set("duration", duration_s)
      .set("total_input_tokens", figures.total_input_tokens)
      .set("total_output_tokens", figures.total_output_tokens)
      .set("request_throughput", figures.request_throughput)
      .set("output_throughput", figures.output_throughput)
      .set("total_token_throughput", figures.total_token_throughput)
      .set("request_goodput", figures.request_goodput);
  for (const auto& [key, value] : latency_figures(figures)) {
    node.set(key, value);
  }
  return node.set("ttft_breakdown_ms",
                  figures.ttft.mean_ms ? map_of(figures.ttft_breakdown_ms) : Node());
}

template <class Figures>
Node with_failures(Node node, const Figures& figures) {
  return node.set("failures", map_of(figures.failures))
      .set("retries", figures.retries)
      .set("retries_by_cause", map_of(figures.retries_by_cause))
      .set("wasted_input_tokens", figures.wasted_input_tokens)
      .set("wasted_output_tokens", figures.wasted_output_tokens);
}

sdk::Named<sdk::ClassSummary> class_summaries(const Topology& topology, const RunResult& run,
                                              double duration_s) {
  sdk::Named<sdk::ClassSummary> classes;
  if (!topology.traffic || !topology.traffic->has_classes()) {
    return classes;
  }
  TokenGaps itl = run.engines.itl;
  for (const std::optional<Slo>& slo : topology.slos()) {
    const std::size_t index = classes.size();
    const std::string& name = topology.traffic->classes[index].name;
    auto each = request_figures<sdk::ClassSummary>(
        run.results.of_class(index), itl.of(cohort_of_class(index)), duration_s, slo.has_value());
    each.slo_attainment = slo ? class_attainment(run, index) : std::nullopt;
    if (each.slo_attainment) {
      each.slo_met = *each.slo_attainment >= slo->attainment;
    }
    each.trace = outline_of_trace(topology.traffic, name);
    classes.emplace_back(name, std::move(each));
  }
  return classes;
}

Node class_node(const sdk::ClassSummary& each, double duration_s) {
  return with_failures(with_benchmark_figures(Node::map(), each, duration_s)
                           .set("slo_attainment", each.slo_attainment)
                           .set("slo_met", each.slo_met)
                           .set("trace", to_node(each.trace)),
                       each);
}

/// The requests a second that the traffic sends, if its keys alone tell.
std::optional<double> offered_rate(const std::optional<Traffic>& traffic) {
  if (!traffic || traffic->any([](const TrafficSettings& source) {
        return !source.rate || source.has_conversations();
      })) {
    return std::nullopt;
  }
  double rate = 0;
  for (const TrafficSource& source : traffic->sources) {
    rate += *source.settings.rate;
  }
  return rate;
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
  const auto [evidence, factors] =
      sureness_of(deployment,
                  {summary.request_throughput.value_or(0) * summary.e2el.mean_ms.value_or(0) / 1000,
                   ratio(summary.total_input_tokens, completed).value_or(0), output_tokens},
                  loads_by_model(topology, deployment, summary));
  summary.evidence = evidence;
  summary.expected_range = {range_around(summary.tpot.mean_ms, factors.mean_tpot_ms),
                            range_around(summary.ttft.mean_ms, factors.mean_ttft_ms),
                            range_around(summary.output_throughput, factors.output_throughput)};
  // However fast the real server is, it serves no more than it is sent.
  const std::optional<double> rate = offered_rate(topology.traffic);
  if (auto& range = summary.expected_range.output_throughput; range && rate) {
    const double most = std::max(summary.output_throughput.value(), *rate * output_tokens);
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
  std::int64_t judged = 0;
  for (std::size_t index = 0; const std::optional<Slo>& slo : topology.slos()) {
    judged += slo ? due_count(run, index) : 0;
    ++index;
  }
  return ratio(run.results.met_slo, static_cast<double>(judged));
}

std::optional<bool> slo_met(const Topology& topology, const RunResult& run) {
  std::optional<bool> is_met;
  for (std::size_t index = 0; const std::optional<Slo>& slo : topology.slos()) {
    if (const std::optional<double> attainment = class_attainment(run, index++);
        slo && attainment) {
      is_met = is_met.value_or(true) && *attainment >= slo->attainment;
    }
  }
  return is_met;
}

sdk::Named<std::int64_t> failures_of(const ResultsReport& results) {
  return by_outcome(results.count_by_outcome);
}

sdk::Named<MemoryPlan> memory_by_pool(const Deployment& deployment) {
  sdk::Named<MemoryPlan> memory;
  for (const Pool& pool : deployment.pools) {
    if (!pool.own_kind) {
      memory.emplace_back(pool.name, pool.memory);
    }
  }
  return memory;
}

sdk::Summary summary_of_figures(const Topology& topology, const Deployment& deployment,
                                const RunResult& run) {
  const ResultsReport& results = run.results;
  const EngineTotals& totals = run.engines.totals;
  const double duration_s =
      (std::max(results.last_ending_at, topology.warmup()) - topology.warmup()).seconds();
  auto summary = request_figures<sdk::Summary>(results, run.engines.itl.measured(), duration_s,
                                               topology.has_slo());
  summary.complete = run.clock.complete;
  summary.duration_s = duration_s;
  summary.gpu_hours_by_pool = run.gpu_hours;
  summary.slo_attainment = slo_attainment(topology, run);
  summary.slo_met = slo_met(topology, run);
  summary.concurrency_wait = concurrency_wait_of(topology, run);
  summary.trace = outline_of_trace(topology.traffic);
  summary.preemptions = totals.preemptions;
  summary.engine_steps = run.engines.steps;
  summary.prefix_cache_hit_tokens = totals.hit_tokens;
  summary.prefix_cache_queried_tokens = totals.queried_tokens;
  summary.prefix_cache_cpu_hit_tokens = totals.cpu_hit_tokens;
  summary.kv_transfers = {totals.transfers, totals.transferred_tokens,
                          ratio(totals.transfer_ns, 1e6 * static_cast<double>(totals.transfers))};
  summary.memory = memory_by_pool(deployment);
  summary.cost = summary_of(run.cost);
  summary.warmup_requests = results.warmup_requests;
  summary.classes = class_summaries(topology, run, duration_s);
  for (const auto& [pool, hours] : run.gpu_hours) {
    summary.gpu_hours = summary.gpu_hours.value_or(0) + hours;
  }
  return summary;
}

sdk::Summary make_summary(const Topology& topology, const Deployment& deployment,
                          const RunResult& run) {
  sdk::Summary summary = summary_of_figures(topology, deployment, run);
  add_sureness(topology, deployment, summary);
  summary.models = models_of(deployment, run);
  summary.lora = lora_of(deployment, run);
  // What holds a request up inside a user's LP is not known.
  if (std::ranges::none_of(deployment.pools, &Pool::has_own_replicas)) {
    summary.limit = limit_of(topology, run, summary);
  }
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
  Node node = with_benchmark_figures(
      Node::map({{"schema_version", summary_schema_version}, {"complete", summary.complete}}),
      summary, summary.duration_s);
  node.set("limit", to_node(summary.limit));
  const auto& wait = summary.concurrency_wait;
  const sdk::KvTransfers& transfers = summary.kv_transfers;
  node.set("expected_range", to_node(summary.expected_range))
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
                                      {"mean_ms", transfers.mean_ms}}));
  return with_failures(node, summary)
      .set("warmup_requests", summary.warmup_requests)
      .set("classes", map_of(summary.classes,
                             [&](const sdk::ClassSummary& each) {
                               return class_node(each, summary.duration_s);
                             }))
      .set("memory", map_of(summary.memory, [](const MemoryPlan& plan) { return to_node(plan); }))
      .set("cost", to_node(summary.cost));
}

}  // namespace orrery
