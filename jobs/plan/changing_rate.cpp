#include "jobs/plan/changing_rate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cluster/topology/overrides.hpp"
#include "jobs/plan/layout_name.hpp"

namespace orrery {
namespace {

/// Loading a large model's weights and capturing its graphs takes minutes.
constexpr const char* default_startup_delay = "2min";

/// Each takes about ten runs of the whole traffic, so there are fewer if that is long.
std::size_t finalist_count(const ChangingTraffic& traffic) {
  return static_cast<std::size_t>(std::clamp(3e6 / std::max(1.0, traffic.requests), 2.0, 6.0));
}

/// Without such a bound, the SLO would let a fleet that is too small queue requests for hours.
bool bounds_waits(const Candidate& candidate) {
  const Node& topology = candidate.search.topology;
  return value_at(topology, {"slo", "ttft"}) != nullptr ||
         value_at(topology, {"slo", "e2el"}) != nullptr ||
         std::ranges::any_of(candidate.traffic->slos,
                             [](const Slo& slo) { return slo.ttft || slo.e2el; });
}

/// It begins at the size that served the peak.
Candidate as_fixed_fleet(Candidate candidate, const Node& autoscales) {
  SearchTerms& terms = candidate.search.terms;
  const TrialOrder peak = candidate.finding ? candidate.finding->order : TrialOrder();
  terms.hint = TrialOrder();
  for (std::size_t pool = 0; pool < terms.pools.size(); ++pool) {
    terms.hint->pools.push_back({peak.replicas_of(pool, terms)});
    const std::string& name = candidate.pools[pool].name;
    if (autoscales.find(name) != nullptr) {
      candidate.choice.push_back({{"engines", name, "autoscale"}, Node()});
    }
  }
  terms.aim = SearchTerms::Aim::fixed_fleet;
  terms.sizes_pools_apart = bounds_waits(candidate);
  candidate.gpus_for_peak = candidate.finding ? std::optional(candidate.gpus()) : std::nullopt;
  candidate.search.topology.set("traffic", candidate.traffic->changing->section);
  return candidate;
}

/// The times that a pool scales by: the flag's, the user's own, or the defaults.
Node scaling_delays(const Node& own, const PlanGoal& goal) {
  Node delays = Node::map({{"startup_delay", default_startup_delay}});
  for (const char* key : {"startup_delay", "period", "scale_down_delay"}) {
    if (const Node* value = value_at(own, {key})) {
      delays.set(key, *value);
    }
  }
  return goal.startup_delay ? delays.set("startup_delay", *goal.startup_delay) : delays;
}

/// From a fixed fleet that still has the finding of the peak.
Candidate as_scaling_fleet(Candidate candidate, const Node& autoscales, const PlanGoal& goal) {
  const ChangingTraffic& traffic = *candidate.traffic->changing;
  const Finding& peak = candidate.finding.value();
  SearchTerms& terms = candidate.search.terms;
  terms.aim = SearchTerms::Aim::scaling_fleet;
  // One that has fallen behind needs more than the peak does, if there is room.
  const double headroom = goal.max_gpus && 2 * candidate.gpus() > *goal.max_gpus ? 1 : 1.25;
  for (std::size_t index = 0; index < terms.pools.size(); ++index) {
    const std::string& name = candidate.pools[index].name;
    const Node* written = autoscales.find(name);
    const Node own = written != nullptr              ? *written
                     : autoscales.children().empty() ? Node()
                                                     : autoscales.children()[0];
    override_key(candidate.search.topology, {"engines", name, "autoscale"},
                 scaling_delays(own, goal));
    PoolSize& size = terms.hint->pools[index];
    const auto replicas = static_cast<double>(size.replicas);
    const Node* own_least = written != nullptr ? value_at(own, {"min_replicas"}) : nullptr;
    size.min_replicas =
        own_least != nullptr
            ? as_integer(*own_least).value()
            : std::max<std::int64_t>(1, std::llround(std::floor(replicas * traffic.least_share)));
    const auto at_least_min = [&](double count) {
      return std::max<std::int64_t>(size.min_replicas, std::llround(std::ceil(count)));
    };
    size.first_replicas = at_least_min(replicas * traffic.first_share);
    size.replicas = at_least_min(replicas * headroom);
    // By Little's law, a little less than what a replica held at its highest load.
    const Node* role = value_at(candidate.search.topology, {"engines", name, "role"});
    const TrialFigures& figures = peak.trial.figures;
    const auto stay_ms =
        role != nullptr && role->text() == "prefill" ? figures.mean_ttft_ms : figures.mean_e2el_ms;
    size.target_outstanding =
        0.8 * peak.order.load * terms.requests_per_load * stay_ms.value_or(0) / 1000 / replicas;
  }
  // In turns, a replica that has just started would not relieve the others' queues.
  const std::vector<std::string> policy{"router", "policy"};
  const auto chosen = std::ranges::find(candidate.choice, policy, &Setting::path);
  if (value_at(candidate.written, policy) == nullptr && chosen == candidate.choice.end()) {
    candidate.choice.push_back({policy, "least-outstanding"});
    override_key(candidate.search.topology, policy, "least-outstanding");
  }
  return candidate;
}

/// The best at the peak, of different layouts. The others are ruled out.
std::vector<std::size_t> take_finalists(Plan& plan) {
  std::vector<std::size_t> finalists;
  std::set<std::string> layouts;
  for (const std::size_t index : plan.ranking) {
    Candidate& candidate = plan.candidates[index];
    if (finalists.size() < finalist_count(*candidate.traffic->changing) &&
        layouts.insert(candidate.machine() + layout_name(candidate.search.topology)).second) {
      finalists.push_back(index);
    } else {
      candidate.exclusion = {
          "outranked_at_peak",
          fmt::format("others serve the peak as well or better; it takes {} GPUs",
                      candidate.gpus())};
    }
  }
  // Those whose replicas are given have no size to find.
  for (const Candidate& candidate : plan.candidates) {
    if (!candidate.exclusion && !candidate.finding) {
      finalists.push_back(&candidate - plan.candidates.data());
    }
  }
  return finalists;
}

}  // namespace

void size_for_whole_traffic(Plan& plan, const Node& autoscales, DistributedSearch& searcher) {
  std::vector<std::size_t> fleets = take_finalists(plan);
  for (const std::size_t index : std::vector(fleets)) {
    const Candidate fixed = plan.candidates[index] =
        as_fixed_fleet(plan.candidates[index], autoscales);
    if (fixed.finding && fixed.search.terms.sizes_pools_apart &&
        fixed.finding->order.replicas(fixed.search.terms) > std::ssize(fixed.pools)) {
      // They take the most runs, and so go first.
      fleets.insert(fleets.begin(), plan.candidates.size());
      plan.candidates.push_back(as_scaling_fleet(fixed, autoscales, plan.goal));
    }
  }
  std::vector<LoadSearch> searches;
  searches.reserve(fleets.size());
  for (const std::size_t index : fleets) {
    searches.push_back(plan.candidates[index].search);
  }
  const auto findings = plan.is_complete
                            ? searcher.run(searches, "fleets sized for the whole traffic")
                            : std::vector<std::optional<Finding>>(searches.size());
  std::vector<std::size_t> serving;
  std::vector<Standing> standings;
  for (std::size_t place = 0; place < fleets.size(); ++place) {
    Candidate& fleet = plan.candidates[fleets[place]];
    fleet.finding = findings[place];
    if (!fleet.finding) {
      plan.is_complete = false;
      continue;
    }
    const TrialFigures& figures = fleet.finding->trial.figures;
    fleet.exclusion =
        fleet.finding->passes
            ? exclusion_for_size(fleet, plan.goal)
            : Exclusion{"misses_slo", "over the whole traffic, " + miss_text(figures)};
    if (!fleet.exclusion) {
      const sdk::WholeTraffic whole = whole_traffic_of(fleet);
      serving.push_back(fleets[place]);
      standings.push_back({0, 1 / whole.cost.value_or(whole.gpu_hours),
                           static_cast<double>(fleet.gpus()),
                           figures.mean_tpot_ms ? 1000 / *figures.mean_tpot_ms : 0});
    }
  }
  plan.rank(serving, standings);
}

sdk::WholeTraffic whole_traffic_of(const Candidate& candidate) {
  const Finding& finding = candidate.finding.value();
  sdk::WholeTraffic whole{
      .autoscales = std::ranges::any_of(
          finding.order.pools, [](const PoolSize& size) { return size.target_outstanding > 0; }),
      .gpus_for_peak = candidate.gpus_for_peak};
  for (const auto& [name, hours] : finding.trial.figures.gpu_hours_by_pool) {
    whole.gpu_hours += hours;
    const auto pool = std::ranges::find(candidate.pools, name, &CandidatePool::name);
    if (pool->price_per_gpu_hour) {
      whole.cost = whole.cost.value_or(0) + hours * *pool->price_per_gpu_hour;
    }
  }
  return whole;
}

}  // namespace orrery
