#include "jobs/calibrate/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cluster/summary.hpp"
#include "lp/traffic/open_traffic.hpp"

namespace orrery {
namespace {

/// The demands, which are in order of time, as a trace that is held in memory.
TraceSettings trace_of(const std::vector<Demand>& demands) {
  auto rows = std::make_shared<std::vector<TraceRow>>();
  for (const Demand& demand : demands) {
    rows->push_back({demand.at.ns(),
                     {.input_tokens = demand.input_tokens, .output_tokens = demand.output_tokens}});
  }
  return {.survey = {.rows = std::ssize(demands),
                     .earliest_ns = demands.front().at.ns(),
                     .latest_ns = demands.back().at.ns(),
                     .kept_rows = rows}};
}

/// How far lengths lay on either side of their mean, as a share of it. That is vLLM's range ratio.
/// SGLang's, r, means from r times a length up to that length.
double length_spread(const MeasuredRun& run) {
  if (run.is_from_sglang && run.range_ratio) {
    return (1 - *run.range_ratio) / (1 + *run.range_ratio);
  }
  return run.range_ratio.value_or(0);
}

/// Returns what is only likely, once for each cause. Throws InputError for what is certain.
Problems check_same_deployment(const std::vector<MeasuredRun>& runs, const Deployment& deployment) {
  std::vector<EngineSettings> pools;
  std::ranges::transform(deployment.pools, std::back_inserter(pools), &Pool::settings);
  Disagreements all;
  for (const MeasuredRun& run : runs) {
    const Disagreements found =
        disagreements_with(run.served_by, run.where, deployment.model, pools);
    all.certain.insert(all.certain.end(), found.certain.begin(), found.certain.end());
    for (const Problem& doubt : found.likely) {
      if (std::ranges::count(all.likely, doubt.cause, &Problem::cause) == 0) {
        all.likely.push_back(doubt);
      }
    }
  }
  throw_if_any(all.certain);
  return all.likely;
}

Lengths lengths_around_mean(const MeasuredLengths& measured, std::int64_t requests, double ratio) {
  const double mean =
      std::round(static_cast<double>(measured.total_tokens) / static_cast<double>(requests));
  return {.min = std::max<std::int64_t>(1, std::llround(std::floor(mean * (1 - ratio)))),
          .max = std::max<std::int64_t>(1, std::llround(std::ceil(mean * (1 + ratio))))};
}

/// Gives the demands the saved lengths or else scales the drawn ones, to add up as measured.
void match_lengths(std::vector<Demand>& demands, std::int64_t Demand::*tokens,
                   const MeasuredLengths& measured) {
  std::vector<double> shares = measured.each_tokens;
  if (shares.empty()) {
    for (const Demand& demand : demands) {
      shares.push_back(static_cast<double>(demand.*tokens));
    }
  }
  const double scale = static_cast<double>(measured.total_tokens) /
                       std::max(1.0, std::accumulate(shares.begin(), shares.end(), 0.0));
  double owed = 0;
  for (std::size_t index = 0; index < demands.size(); ++index) {
    owed += shares[index] * scale;
    demands[index].*tokens = std::clamp<std::int64_t>(std::llround(owed), 1, max_token_count);
    owed -= static_cast<double>(demands[index].*tokens);
  }
}

sdk::Summary replay(const Benchmarks& benchmarks, std::size_t index, std::int64_t seed,
                    JobContext& job) {
  const MeasuredRun& run = benchmarks.runs[index];
  const sdk::Progress progress = progress_in("runs replayed", index, benchmarks.runs.size());
  job.go_on_or_throw(progress);
  const std::vector<Demand> demands = demands_of(run, seed);
  ClusterOptions options = job.cluster_options();
  options.trace = trace_of(demands);
  Cluster cluster(topology_under(benchmarks, run), options);
  RunResult result = cluster.run({.keep_going = [&] { return job.keep_going(progress); }});
  job.go_on_or_throw(progress_in(progress.stage, index + 1, benchmarks.runs.size()));
  if (!result.loss.empty()) {
    throw HostLostError(result.loss);
  }
  // A trace starts with its first request, but the benchmark's clock starts one gap earlier.
  result.results.last_ending_at = result.results.last_ending_at + demands.front().at;
  sdk::Summary summary = make_summary(cluster.topology(), cluster.deployment(), result);
  if (!summary.failures.empty()) {
    const auto& [outcome, count] = summary.failures.front();
    throw InputError(
        run.where,
        fmt::format("the simulated deployment fails {} of this run's requests: {}", count, outcome),
        "Give the settings that the server had, such as --max-model-len.");
  }
  return summary;
}

}  // namespace

std::vector<Demand> demands_of(const MeasuredRun& run, std::int64_t seed) {
  TrafficSettings traffic;
  traffic.requests = run.requests;
  traffic.rate = run.rate;
  traffic.burstiness = run.burstiness;
  traffic.input_tokens = lengths_around_mean(run.inputs, run.requests, length_spread(run));
  traffic.output_tokens = lengths_around_mean(run.outputs, run.requests, length_spread(run));
  std::vector<Demand> demands;
  const auto workload = open_workload(traffic, Random(seed, "traffic"));
  while (const std::optional<Demand> demand = workload->next()) {
    demands.push_back(*demand);
  }
  match_lengths(demands, &Demand::input_tokens, run.inputs);
  match_lengths(demands, &Demand::output_tokens, run.outputs);
  // Under a cap, a request's start also holds its wait for the server, which is to be predicted.
  if (run.rate && !run.concurrency && !run.start_times_s.empty()) {
    const double origin_s = std::ranges::min(run.start_times_s) - 1 / *run.rate;
    for (std::size_t index = 0; index < demands.size(); ++index) {
      demands[index].at = Time::from_seconds(run.start_times_s[index] - origin_s);
    }
    std::ranges::stable_sort(demands, {}, &Demand::at);
  }
  if (demands.back().at > max_simulated_time) {
    throw InputError(run.where, "the run's requests span more than 10 years", "Check its rate.");
  }
  return demands;
}

Node topology_under(const Benchmarks& benchmarks, const MeasuredRun& run) {
  Node traffic = Node::map({{"requests", run.requests}, {"input_tokens", 1}, {"output_tokens", 1}});
  if (run.concurrency) {
    traffic.set("concurrency", run.concurrency);
  }
  Node topology = benchmarks.topology;
  return topology.is_map() ? topology.set("traffic", traffic.locate(run.where)) : topology;
}

std::vector<sdk::Summary> replay_all(const Benchmarks& benchmarks, JobContext& job) {
  std::int64_t seed = 0;
  {
    // What is wrong with the deployment is said once, not for every run.
    const Cluster cluster(topology_under(benchmarks, benchmarks.runs.front()),
                          job.cluster_options());
    job.warn(cluster.warnings());
    job.warn(check_same_deployment(benchmarks.runs, cluster.deployment()));
    cluster.check_runnable();
    seed = cluster.topology().seed;
  }
  std::vector<sdk::Summary> summaries;
  Problems problems;
  for (std::size_t index = 0; index < benchmarks.runs.size(); ++index) {
    collect(problems, [&] { summaries.push_back(replay(benchmarks, index, seed, job)); });
  }
  throw_if_any(problems);
  return summaries;
}

}  // namespace orrery
