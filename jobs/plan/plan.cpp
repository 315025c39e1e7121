#include "jobs/plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/control/node_launch.hpp"
#include "jobs/plan/changing_rate.hpp"
#include "jobs/plan/frontier/frontier.hpp"

namespace orrery {
namespace {

constexpr std::size_t most_exclusions_told = 10;

std::optional<Exclusion> exclusion_after_search(const Candidate& candidate, const PlanGoal& goal) {
  const Finding& finding = *candidate.finding;
  if (!finding.passes && finding.limit == LoadLimit::slo) {
    return Exclusion{"misses_slo", "even when nearly idle, " + miss_text(finding.trial.figures)};
  }
  if (!finding.passes) {
    return Exclusion{"cannot_sustain", finding.limit == LoadLimit::trace_length
                                           ? "the trace is over too soon to show that it keeps up"
                                           : "its queues grow without end"};
  }
  if (finding.order.load < candidate.search.terms.target.value_or(0)) {
    return Exclusion{"below_target",
                     fmt::format("its highest {} is {}, and the target is {:.4g}",
                                 candidate.is_sped_up() ? "speed-up" : "rate", finding.order.load,
                                 *candidate.search.terms.target)};
  }
  // The whole of a rate that changes may need fewer GPUs than its peak.
  return candidate.traffic->changing ? std::nullopt : exclusion_for_size(candidate, goal);
}

Standing standing_of(const Candidate& candidate) {
  const Finding& finding = *candidate.finding;
  const TrialFigures& figures = finding.trial.figures;
  const auto gpus = static_cast<double>(candidate.gpus());
  const double outlay = candidate.cost_per_hour().value_or(gpus);
  const double yield = candidate.cost_per_hour()
                           ? static_cast<double>(figures.output_tokens)
                           : static_cast<double>(finding.trial.requests - failed_in(finding.trial));
  const double served = finding.order.load * candidate.search.terms.requests_per_load *
                        (yield / static_cast<double>(finding.trial.requests));
  const auto tpot_ms = figures.mean_tpot_ms;
  return {candidate.search.terms.target ? outlay : 0, served / outlay, gpus,
          tpot_ms ? 1000 / *tpot_ms : 0};
}

void search_candidates(Plan& plan, DistributedSearch& searcher) {
  std::vector<Candidate*> searched;
  std::vector<LoadSearch> searches;
  for (Candidate& candidate : plan.candidates) {
    const bool has_nothing_to_find =
        candidate.traffic->changing && candidate.search.terms.most_scale == 1;
    if (!candidate.exclusion && !has_nothing_to_find) {
      searched.push_back(&candidate);
      searches.push_back(candidate.search);
    }
  }
  std::vector<std::optional<Finding>> findings = searcher.run(searches, "candidates searched");
  plan.is_complete = std::ranges::all_of(findings, &std::optional<Finding>::has_value);
  std::vector<std::size_t> serving;
  std::vector<Standing> standings;
  for (std::size_t index = 0; index < searches.size(); ++index) {
    Candidate& candidate = *searched[index];
    candidate.finding = std::move(findings[index]);
    candidate.exclusion =
        candidate.finding ? exclusion_after_search(candidate, plan.goal) : std::nullopt;
    if (candidate.finding && !candidate.exclusion) {
      serving.push_back(&candidate - plan.candidates.data());
      standings.push_back(standing_of(candidate));
    }
  }
  plan.rank(serving, standings);
}

void search_leaders_again(Plan& plan, DistributedSearch& searcher) {
  const std::size_t leaders = count_leaders(plan.standings);
  std::vector<LoadSearch> searches;
  for (std::size_t place = 0; place < leaders; ++place) {
    const Candidate& leader = plan.candidates[plan.ranking[place]];
    const std::uint64_t own_seed = as_integer(leader.search.topology.at("seed")).value();
    for (std::uint64_t further = 1; further < leader_seeds; ++further) {
      LoadSearch& search = searches.emplace_back(leader.search);
      search.topology.set("seed", (own_seed + further) & INT64_MAX);
      search.terms.target.reset();
      search.terms.hint = leader.finding->order;
    }
  }
  const std::vector<std::optional<Finding>> findings = searcher.run(searches, "leaders' seeds");
  plan.is_complete = std::ranges::all_of(findings, &std::optional<Finding>::has_value);
  for (std::size_t index = 0; plan.is_complete && index < searches.size(); ++index) {
    plan.candidates[plan.ranking[index / (leader_seeds - 1)]].loads_by_seed.push_back(
        findings[index]->passes ? findings[index]->order.load : 0);
  }
}

void refuse_if_none_can_run(const std::vector<Candidate>& candidates) {
  Problems problems{{{}, "no candidate can run"}};
  for (const Candidate& candidate : candidates) {
    if (!candidate.exclusion) {
      return;
    }
    const Problem problem{{}, candidate.exclusion->detail};
    if (problems.size() <= most_exclusions_told && std::ranges::count(problems, problem) == 0) {
      problems.push_back(problem);
    }
  }
  throw InputError(problems);
}

}  // namespace

std::int64_t failed_in(const Trial& trial) {
  std::int64_t failed = 0;
  for (const auto& [cause, count] : trial.figures.failures) {
    failed += count;
  }
  return failed;
}

std::string failures_text(const TrialFigures& figures) {
  std::string text;
  for (const auto& [cause, count] : figures.failures) {
    text += fmt::format("; {} failed as {}", count, cause);
  }
  return text;
}

std::string miss_text(const TrialFigures& figures) {
  const auto& classes = figures.slo_attainment_by_class;
  std::string text = classes.empty() ? fmt::format("only {:.1f}% of requests meet the SLO",
                                                   100 * figures.slo_attainment.value_or(0))
                                     : "not every class meets its SLO";
  for (const auto& [name, share] : classes) {
    text += fmt::format("; {:.1f}% of {} do", 100 * share, in_quotes(name));
  }
  for (const auto& [name, latency_ms] : {std::pair("TTFT", figures.p90_ttft_ms),
                                         {"TPOT", figures.p90_tpot_ms},
                                         {"E2EL", figures.p90_e2el_ms}}) {
    if (latency_ms) {
      text += fmt::format("; P90 {} {:.1f} ms", name, *latency_ms);
    }
  }
  return text + failures_text(figures);
}

void Plan::rank(const std::vector<std::size_t>& serving, const std::vector<Standing>& unranked) {
  ranking.clear();
  standings.clear();
  for (const std::size_t index : orrery::rank(unranked)) {
    ranking.push_back(serving[index]);
    standings.push_back(unranked[index]);
  }
}

Hosts plan_hosts(const Node& topology, const ClusterOptions& options) {
  const Node* section = value_at(topology, {"hosts"});
  Problems problems;
  Hosts hosts = section != nullptr ? read_hosts(*section, problems) : local_nodes(options.nodes);
  if (section != nullptr && options.nodes > 0) {
    problems.push_back(nodes_beside_hosts());
  }
  check_host_starts(hosts, options, problems);
  if (options.control_file &&
      std::ranges::count(hosts.all, HostTopology::Start::manual, &HostTopology::start) == 0) {
    problems.push_back({{"--control"},
                        "is for hosts that are started by hand, and there are none",
                        "Leave it out."});
  }
  throw_if_any(problems);
  return hosts;
}

Plan make_plan(PlanSpace& space, const PlanGoal& goal, const Hosts& hosts,
               const ClusterOptions& options, const PlanWatch& watch) {
  refuse_if_none_can_run(space.candidates);
  Plan plan{goal};
  DistributedSearch searcher(hosts, options, space.traces(), watch);
  if (goal.frontier) {
    draw_frontier(plan, space, searcher);
  } else {
    plan.candidates = std::move(space.candidates);
    search_candidates(plan, searcher);
    if (plan.candidates[0].traffic->changing) {
      size_for_whole_traffic(plan, space.autoscales, searcher);
    } else if (plan.is_complete) {
      search_leaders_again(plan, searcher);
    }
  }
  searcher.report_shares();
  return plan;
}

}  // namespace orrery
