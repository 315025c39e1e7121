#include "jobs/plan/model_error.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/sureness.hpp"
#include "jobs/plan/search/worker_pool.hpp"

namespace orrery {
namespace {

/// A candidate's highest load falls with its throughput, and as its steps grow longer.
sdk::Range load_factors(const sdk::ExpectedRange& factors) {
  const sdk::Range& throughput = factors.output_throughput.value();
  const sdk::Range& tpot = factors.mean_tpot_ms.value();
  return {std::min({1.0, throughput.low, 1 / tpot.high}),
          std::max({1.0, throughput.high, 1 / tpot.low})};
}

/// `throughput` is that of all its GPUs.
sdk::ExpectedRange ranges_around(const TrialFigures& figures, double throughput,
                                 const sdk::ExpectedRange& factors) {
  return {range_around(figures.mean_tpot_ms, factors.mean_tpot_ms),
          range_around(figures.mean_ttft_ms, factors.mean_ttft_ms),
          range_around(throughput, factors.output_throughput)};
}

Sureness sureness_of_finding(const Candidate& candidate, double output_throughput,
                             const ClusterOptions& options) {
  const Trial& trial = candidate.finding.value().trial;
  const Cluster cluster(candidate.topology_found().erase("traffic"), for_one_thread(options));
  const auto completed =
      static_cast<double>(std::max<std::int64_t>(1, trial.requests - failed_in(trial)));
  const double output_tokens = static_cast<double>(trial.figures.output_tokens) / completed;
  return sureness_of(cluster.deployment(),
                     {output_throughput / std::max(1.0, output_tokens) *
                          trial.figures.mean_e2el_ms.value_or(0) / 1000,
                      static_cast<double>(trial.figures.input_tokens) / completed, output_tokens});
}

}  // namespace

bool lead_outlasts_error(const Contender& winner, const Contender& other) {
  // Independent errors add in squares, so each is taken at less than its whole size.
  const double down = 1 / winner.factors.low - 1;
  const double up = other.factors.high - 1;
  const double share = down + up > 0 ? std::sqrt(down * down + up * up) / (down + up) : 0;
  const auto in_error = [](const Contender& each, double factor) {
    const double scale = each.headroom ? std::ceil(each.scale / (*each.headroom * factor)) : 1;
    return std::pair(each.standing.outlay / each.scale * scale, -each.standing.merit * factor);
  };
  return in_error(winner, 1 / (1 + share * down)) < in_error(other, 1 + share * up);
}

void add_model_error(const Plan& plan, const ClusterOptions& options,
                     std::vector<sdk::RankedCandidate>& ranked) {
  std::vector<Contender> contenders;
  for (std::size_t place = 0; place < ranked.size(); ++place) {
    const Candidate& candidate = plan.candidates[plan.ranking[place]];
    const TrialOrder& order = candidate.finding.value().order;
    sdk::RankedCandidate& result = ranked[place];
    const SearchTerms& terms = candidate.search.terms;
    const double throughput =
        result.whole_traffic ? result.figures.output_throughput.value_or(0)
                             : result.output_throughput_per_gpu * static_cast<double>(result.gpus);
    const auto [evidence, factors] = sureness_of_finding(candidate, throughput, options);
    contenders.push_back(
        {plan.standings[place], load_factors(factors),
         static_cast<double>(order.pools.empty() ? order.scale : order.replicas(terms)),
         terms.target && !result.whole_traffic ? std::optional(order.load / *terms.target)
                                               : std::nullopt});
    result.evidence = evidence;
    result.expected_range = ranges_around(result.figures, throughput, factors);
    result.max_rate_range = range_around(result.max_rate, contenders.back().factors).value();
    // A fleet that is fixed and one that scales share their error, if their replicas are alike.
    const bool shares_error =
        result.whole_traffic && result.machine == ranked[0].machine &&
        std::ranges::equal(candidate.pools, plan.winner()->pools, {},
                           &CandidatePool::gpus_per_replica, &CandidatePool::gpus_per_replica);
    if (place > 0 && shares_error) {
      result.ties_with_winner = false;
    } else if (place > 0) {
      result.ties_with_winner = result.ties_with_winner.value_or(false) ||
                                !lead_outlasts_error(contenders.front(), contenders.back());
    }
  }
}

void add_model_error(const Candidate& simulated, const ClusterOptions& options,
                     sdk::FrontierPoint& point) {
  const double throughput = point.figures.output_throughput.value();
  const auto [evidence, factors] = sureness_of_finding(simulated, throughput, options);
  point.evidence = evidence;
  point.expected_range = ranges_around(point.figures, throughput, factors);
  const sdk::Range& tpot_ms = point.expected_range.mean_tpot_ms.value();
  point.tokens_per_s_per_user_range = {1000 / tpot_ms.high, 1000 / tpot_ms.low};
  point.output_throughput_per_gpu_range =
      range_around(point.output_throughput_per_gpu, factors.output_throughput).value();
}

}  // namespace orrery
