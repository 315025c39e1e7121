#include "jobs/calibrate/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/summary.hpp"
#include "lp/traffic/trace/kept_rows.hpp"

namespace orrery {
namespace {

/// A figure that an unknown spread of lengths moves by more than this factor cannot be compared.
constexpr double most_guessed_factor = 1.1;

/// The demands, which are in order of time, as a trace that is held in memory.
TraceSettings trace_of(const std::vector<Demand>& demands) {
  auto rows = std::make_shared<KeptRows>();
  for (const Demand& demand : demands) {
    rows->add({demand.at.ns(), {Time(), demand.input_tokens, demand.output_tokens}});
  }
  return {.survey = {.rows = std::ssize(demands),
                     .earliest_ns = demands.front().at.ns(),
                     .latest_ns = demands.back().at.ns(),
                     .kept_rows = rows}};
}

/// GuideLLM's statistics. They leave out some requests, and weigh an answer's TPOT by its tokens.
class GuidellmMeter {
 public:
  explicit GuidellmMeter(const std::vector<CountsIn>& counts_in) : counts_in_(counts_in) {}

  void add(const RequestRecord& record) {
    if (!record.ttft || !record.e2el) {
      return;
    }
    const Request& request = record.ending.request;
    const CountsIn counts = counts_in_.empty() ? CountsIn::all : counts_in_.at(request.id);
    answers_.push_back({request.sent_at + *record.ttft, record.ended_at, request.output_tokens});
    if (counts == CountsIn::none) {
      return;
    }
    e2el_.add(*record.e2el);
    if (record.tpot) {
      tpot_.add(*record.tpot, request.output_tokens - 1);
    }
    to_ = std::max(to_, record.ended_at);
    if (counts == CountsIn::all) {
      ttft_.add(*record.ttft);
      from_ = std::min(from_, request.sent_at);
    }
  }

  void replace_latencies(ResultsReport& results) const {
    results.ttft = ttft_;
    results.tpot = tpot_;
    results.e2el = e2el_;
  }

  /// Of all requests, while those that count were served. An answer's tokens come evenly.
  double tokens_per_s() const {
    const Time from = from_.is_finite() ? from_ : Time();
    double tokens = 0;
    for (const auto& [first, last, count] : answers_) {
      const Time within = std::min(last, to_) - std::max(first, from);
      if (within >= Time()) {
        tokens += static_cast<double>(count) *
                  (last > first ? within.seconds() / (last - first).seconds() : 1);
      }
    }
    return tokens / (to_ - from).seconds();
  }

 private:
  struct Answer {
    Time first_token_at;
    Time last_token_at;
    std::int64_t tokens = 0;
  };

  const std::vector<CountsIn>& counts_in_;
  std::vector<Answer> answers_;
  Distribution ttft_;
  Distribution tpot_;
  Distribution e2el_;
  Time from_ = Time::infinity();
  Time to_;
};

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

/// Takes from the run each figure on which the summaries disagree, and returns the warning.
Problem withhold_guessed_figures(MeasuredRun& run, const std::vector<sdk::Summary>& summaries) {
  std::vector<std::string> withheld;
  std::erase_if(run.figures, [&](const auto& figure) {
    std::vector<double> values;
    values.reserve(summaries.size());
    for (const sdk::Summary& summary : summaries) {
      values.push_back(figure_named(summary, figure.first).value_or(0));
    }
    const bool is_guess = std::ranges::max(values) > most_guessed_factor * std::ranges::min(values);
    withheld.insert(withheld.end(), is_guess ? 1 : 0, figure.first);
    return is_guess;
  });
  return {run.where,
          fmt::format("the lengths varied, but only their mean is known. {}",
                      withheld.empty() ? "No figure depends on that by over 10%"
                                       : fmt::format("These depend on it, and are left out: {}",
                                                     fmt::join(withheld, ", "))),
          run.client == BenchmarkClient::vllm ? "Give the run's --random-range-ratio (0 for fixed "
                                                "lengths), or save it with --save-detailed."
          : run.client == BenchmarkClient::sglang ? "Save the run with --output-details."
                                                  : "Give the file as it was written."};
}

/// Tries several spreads, and settles on the middle one if the deployment can serve it.
sdk::Summary replay_with_trial_spreads(
    MeasuredRun& run, const std::function<sdk::Summary(const MeasuredRun&)>& replay_one,
    JobContext& job) {
  std::vector<sdk::Summary> trials{replay_one(run)};
  MeasuredRun trial = run;
  for (const double spread : {0.05, 0.25, 0.75}) {
    trial.guessed_spread = spread;
    // Requests too long for the server are not those that it had.
    Problems too_long;
    collect(too_long, [&] { trials.push_back(replay_one(trial)); });
    run.guessed_spread = too_long.empty() && trials.size() <= 3 ? spread : run.guessed_spread;
  }
  const Problem warning = withhold_guessed_figures(run, trials);
  throw_if_any(run.figures.empty() ? Problems{warning} : Problems());
  job.warn({warning});
  return trials.at(std::min<std::size_t>(2, trials.size() - 1));
}

}  // namespace

Node topology_under(Node topology, const MeasuredRun& run) {
  Node traffic = Node::map({{"requests", run.requests}, {"input_tokens", 1}, {"output_tokens", 1}});
  if (run.concurrency) {
    traffic.set("concurrency", run.concurrency);
  }
  return topology.is_map() ? topology.set("traffic", traffic.locate(run.where)) : topology;
}

sdk::Summary replay(const Node& topology, const MeasuredRun& run,
                    const std::vector<Demand>& demands, ClusterOptions options,
                    const std::function<bool()>& keep_going) {
  options.trace = trace_of(demands);
  Cluster cluster(topology_under(topology, run), options);
  GuidellmMeter meter(run.counts_in);
  RunOptions run_options{.keep_going = keep_going};
  if (run.client == BenchmarkClient::guidellm) {
    run_options.lps.on_request = [&](const RequestRecord& record) { meter.add(record); };
  }
  RunResult result = cluster.run(run_options);
  if (!result.loss.empty()) {
    throw HostLostError(result.loss);
  }
  if (!result.clock.complete) {
    throw CancelledError("interrupted before there was a result");
  }
  if (const auto failures = failures_of(result.results); !failures.empty()) {
    throw InputError(run.where,
                     fmt::format("the simulated deployment fails {} of this run's requests: {}",
                                 failures.front().second, failures.front().first),
                     "Give the settings that the server had, such as --max-model-len.");
  }
  Time& duration = result.results.last_ending_at;
  duration = std::max(duration, Time::from_seconds(run.least_duration_s));
  if (run.client == BenchmarkClient::vllm) {
    // A trace starts with its first request, but this client's clock starts one gap earlier.
    duration = duration + demands.front().at;
  } else if (run.client == BenchmarkClient::guidellm) {
    meter.replace_latencies(result.results);
  }
  // The trials of a fit need no evidence.
  sdk::Summary summary = (options.deployment ? summary_of_figures : make_summary)(
      cluster.topology(), cluster.deployment(), result);
  if (!run.counts_in.empty()) {
    summary.output_throughput = meter.tokens_per_s();
  }
  return summary;
}

std::vector<sdk::Summary> replay_all(Benchmarks& benchmarks, JobContext& job) {
  std::int64_t seed = 0;
  {
    // What is wrong with the deployment is said once, not for every run.
    const Cluster cluster(topology_under(benchmarks.topology, benchmarks.runs.front()),
                          job.cluster_options());
    job.warn(cluster.warnings());
    job.warn(check_same_deployment(benchmarks.runs, cluster.deployment()));
    cluster.check_runnable();
    seed = cluster.topology().seed;
  }
  std::vector<sdk::Summary> summaries;
  Problems problems;
  for (std::size_t index = 0; index < benchmarks.runs.size(); ++index) {
    MeasuredRun& run = benchmarks.runs[index];
    const sdk::Progress progress = progress_in("runs replayed", index, benchmarks.runs.size());
    const auto replay_one = [&](const MeasuredRun& each) {
      job.go_on_or_throw(progress);
      return replay(benchmarks.topology, each, demands_of(each, seed), job.cluster_options(),
                    [&] { return job.keep_going(progress); });
    };
    collect(problems, [&] {
      summaries.push_back(has_unknown_spread(run, run.inputs) ||
                                  has_unknown_spread(run, run.outputs)
                              ? replay_with_trial_spreads(run, replay_one, job)
                              : replay_one(run));
    });
  }
  job.go_on_or_throw(progress_in("runs replayed", summaries.size(), summaries.size()));
  throw_if_any(problems);
  return summaries;
}

}  // namespace orrery
