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

Sureness sureness_at_highest_load(const Candidate& candidate, const ClusterOptions& options) {
  const Finding& finding = candidate.finding.value();
  const sdk::TrialFigures& figures = finding.trial.figures;
  const Cluster cluster(topology_for(candidate.search.topology, finding.order).erase("traffic"),
                        for_one_thread(options));
  const auto completed = static_cast<double>(
      std::max<std::int64_t>(1, finding.trial.requests - failed_in(finding.trial)));
  const double request_rate = finding.order.load * candidate.search.terms.requests_per_load;
  return sureness_of(cluster.deployment(),
                     {request_rate * figures.mean_e2el_ms.value_or(0) / 1000,
                      static_cast<double>(figures.input_tokens) / completed,
                      static_cast<double>(figures.output_tokens) / completed});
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
    const auto [evidence, factors] = sureness_at_highest_load(candidate, options);
    const std::optional<double>& target = candidate.search.terms.target;
    contenders.push_back({plan.standings[place], load_factors(factors),
                          static_cast<double>(order.scale),
                          target ? std::optional(order.load / *target) : std::nullopt});
    sdk::RankedCandidate& result = ranked[place];
    result.evidence = evidence;
    result.expected_range = {
        range_around(result.figures.mean_tpot_ms, factors.mean_tpot_ms),
        range_around(result.figures.mean_ttft_ms, factors.mean_ttft_ms),
        range_around(result.output_throughput_per_gpu * static_cast<double>(result.gpus),
                     factors.output_throughput)};
    result.max_rate_range = range_around(result.max_rate, contenders.back().factors).value();
    if (place > 0) {
      result.ties_with_winner = result.ties_with_winner.value_or(false) ||
                                !lead_outlasts_error(contenders.front(), contenders.back());
    }
  }
}

}  // namespace orrery
