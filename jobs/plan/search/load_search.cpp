#include "jobs/plan/search/load_search.hpp"

#include "cluster/summary.hpp"
#include "jobs/plan/search/fleet_search.hpp"
#include "jobs/plan/search/rate_search.hpp"
#include "jobs/plan/search/trial_meter.hpp"

namespace orrery {
namespace {

struct SearchStopped : std::exception {};

TrialFigures figures_of(const Cluster& cluster, const RunResult& run) {
  const ResultsReport& results = run.results;
  const sdk::Summary summary = summary_of_figures(cluster.topology(), cluster.deployment(), run);
  TrialFigures figures{.slo_attainment = summary.slo_attainment,
                       .median_ttft_ms = results.ttft.percentile_ms(50),
                       .p90_ttft_ms = results.ttft.percentile_ms(90),
                       .p99_ttft_ms = results.ttft.percentile_ms(99),
                       .mean_tpot_ms = results.tpot.mean_ms(),
                       .p90_tpot_ms = results.tpot.percentile_ms(90),
                       .p99_tpot_ms = results.tpot.percentile_ms(99),
                       .p90_e2el_ms = results.e2el.percentile_ms(90),
                       .output_tokens = results.output_tokens,
                       .failures = failures_of(results),
                       .admissible = run.cost.admissible(),
                       .mean_ttft_ms = results.ttft.mean_ms(),
                       .mean_e2el_ms = results.e2el.mean_ms(),
                       .input_tokens = results.input_tokens,
                       .output_throughput = summary.output_throughput,
                       .gpu_hours_by_pool = {run.gpu_hours.begin(), run.gpu_hours.end()}};
  for (const auto& [name, of_class] : summary.classes) {
    if (of_class.slo_attainment) {
      figures.slo_attainment_by_class.emplace_back(name, *of_class.slo_attainment);
    }
  }
  return figures;
}

Trial run_trial(const LoadSearch& search, const TrialOrder& order, const ClusterOptions& options,
                const std::atomic<bool>& stop) {
  Cluster cluster(topology_for(search, order), options);
  const Traffic& traffic = *cluster.topology().traffic;
  const bool is_metered = search.terms.aim == SearchTerms::Aim::highest_load;
  const double span_s = static_cast<double>(traffic.expected_requests().value_or(INT64_MAX)) /
                        ((is_metered ? order.load : 1) * search.terms.requests_per_load);
  TrialMeter meter(traffic.duration ? std::min(span_s, traffic.duration->seconds()) : span_s,
                   cluster.topology().slos());
  RunOptions run_options;
  if (is_metered) {
    run_options.lps.on_request = [&](const RequestRecord& record) { meter.add(record); };
  }
  run_options.keep_going = [&] { return !stop; };
  const RunResult result = cluster.run(run_options);
  if (stop) {
    throw SearchStopped();
  }
  return {.requests = ended_count(result.results),
          .meets_slo = slo_met(cluster.topology(), result).value_or(false) &&
                       (!search.terms.can_lengthen || meter.meets_slo_when_steady()),
          .duration_s = result.results.last_ending_at.seconds(),
          .mean_e2el_s = result.results.e2el.mean_ms().value_or(0) / 1000,
          .mean_stay_s = meter.mean_stay_s(),
          .backlog_s = meter.backlog_s(),
          .figures = figures_of(cluster, result)};
}

}  // namespace

std::optional<Finding> run_search(const LoadSearch& search, const ClusterOptions& options,
                                  const std::atomic<bool>& stop) {
  const RunTrial run = [&](const TrialOrder& order) {
    return run_trial(search, order, options, stop);
  };
  try {
    switch (search.terms.aim) {
      case SearchTerms::Aim::one_run:
        return Finding{.passes = true, .trial = run({})};
      case SearchTerms::Aim::fixed_fleet:
        return find_fixed_fleet(search.terms, run);
      case SearchTerms::Aim::scaling_fleet:
        return find_scaling_fleet(search.terms, run);
      case SearchTerms::Aim::highest_load:
        break;
    }
    return find_highest_load(search.terms, run);
  } catch (const SearchStopped&) {
    return std::nullopt;
  }
}

}  // namespace orrery
