#include "cli/replay.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <numeric>

#include "cli/console.hpp"
#include "cluster/summary.hpp"
#include "jobs/files/output_file.hpp"
#include "lp/traffic/open_traffic.hpp"

namespace orrery {
namespace {

/// Demands as a trace file, which lasts as long as this does.
class ScratchTrace {
 public:
  explicit ScratchTrace(const std::vector<Demand>& demands) {
    std::error_code ignored;
    path_ = std::filesystem::absolute(
        std::filesystem::temp_directory_path(ignored) / "orrery-trace-XXXXXX", ignored);
    const int reserved = mkstemp(path_.data());
    if (reserved < 0) {
      throw InputError({path_}, "cannot be written", "Set TMPDIR to a folder that you can write.");
    }
    close(reserved);
    try {
      write(demands);
    } catch (const InputError&) {
      unlink(path_.c_str());
      throw;
    }
  }
  ScratchTrace(const ScratchTrace&) = delete;
  ScratchTrace& operator=(const ScratchTrace&) = delete;
  ~ScratchTrace() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  void write(const std::vector<Demand>& demands) const {
    OutputFile file(path_);
    file.write("arrived_at,num_prefill_tokens,num_decode_tokens\n");
    for (const Demand& demand : demands) {
      file.write(
          fmt::format("{}e-9,{},{}\n", demand.at.ns(), demand.input_tokens, demand.output_tokens));
    }
    file.publish();
  }

  std::string path_;
};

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

Node replay(const Benchmarks& benchmarks, const MeasuredRun& run, const ClusterOptions& options,
            std::int64_t seed) {
  const std::vector<Demand> demands = demands_of(run, seed);
  const ScratchTrace trace(demands);
  Node topology = topology_under(benchmarks, run);
  topology.set("traffic", Node(topology.at("traffic"))
                              .erase("input_tokens")
                              .erase("output_tokens")
                              .set("trace", trace.path())
                              .set("time_unit", "s")
                              .set("coarse_times", "keep"));
  Cluster cluster(topology, options);
  RunResult result = cluster.run({});
  // A trace starts with its first request, but the benchmark's clock starts one gap earlier.
  result.results.last_ending_at = result.results.last_ending_at + demands.front().at;
  Node summary = make_summary(cluster.topology(), cluster.deployment(), result);
  if (const std::vector<Node>& failures = summary.at("failures").children(); !failures.empty()) {
    throw InputError(run.where,
                     fmt::format("the simulated deployment fails {} of this run's requests: {}",
                                 failures.front().text(), failures.front().key()),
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

std::vector<Node> replay_all(const Benchmarks& benchmarks, const ClusterOptions& options) {
  std::int64_t seed = 0;
  {
    // What is wrong with the deployment is said once, not for every run.
    const Cluster cluster(topology_under(benchmarks, benchmarks.runs.front()), options);
    log_warnings(cluster.warnings());
    log_warnings(check_same_deployment(benchmarks.runs, cluster.deployment()));
    cluster.check_runnable();
    seed = cluster.topology().seed;
  }
  std::vector<Node> summaries;
  Problems problems;
  for (const MeasuredRun& run : benchmarks.runs) {
    collect(problems, [&] { summaries.push_back(replay(benchmarks, run, options, seed)); });
  }
  throw_if_any(problems);
  return summaries;
}

}  // namespace orrery
