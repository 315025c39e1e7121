#include "jobs/plan/frontier/frontier.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "jobs/plan/frontier/closed_loop.hpp"
#include "jobs/plan/frontier/frontier_search.hpp"

namespace orrery {
namespace {

/// A run that fails more of its requests does other work than the rest.
constexpr double most_failed_share = 0.1;

/// The layouts of one machine, and the search among them.
struct MachineCurve {
  std::vector<LayoutEstimate> estimates;
  /// For each of those. A split layout becomes a candidate when it is first simulated.
  std::vector<const Candidate*> candidates;
  std::vector<SplitLayout> splits;
  std::optional<FrontierSearch> search;
  std::vector<Candidate> simulated;
};

class FrontierDrawer {
 public:
  FrontierDrawer(Plan& plan, PlanSpace& space) : plan_(plan), space_(space) {
    plan.candidates = space.candidates;
    for (const Candidate& candidate : space.candidates) {
      if (!candidate.exclusion) {
        add_candidate(candidate);
      }
    }
    for (const SplitMenu& menu : space.menus) {
      add_splits(menu);
    }
    for (auto& [machine, curve] : curves_) {
      curve.search.emplace(curve.estimates);
      plan.layouts_estimated += std::ssize(curve.estimates);
    }
  }

  void draw(DistributedSearch& searcher) {
    plan_.is_complete = true;
    for (int round = 1; plan_.is_complete && simulate(searcher, round); ++round) {
    }
    for (const std::string& machine : machines_) {
      keep_front(curves_.at(machine).simulated);
    }
  }

 private:
  struct Order {
    MachineCurve* curve = nullptr;
    FrontierSearch::Pick pick;
  };

  std::size_t number_of(const std::string& kin) {
    return kin_numbers_.try_emplace(kin, kin_numbers_.size()).first->second;
  }

  void add(const std::string& machine, const std::vector<PacedPool>& pools,
           const std::string& family, const Candidate* candidate, const SplitLayout& split) {
    std::string clan;
    for (const auto& [pace, replicas] : pools) {
      clan += pace->role == PoolRole::prefill
                  ? ""
                  : fmt::format("{} {} {};", static_cast<int>(pace->role), pace->gpus, pace->ranks);
    }
    const PlanTraffic& traffic = *space_.candidates.at(0).traffic;
    std::vector<LoadEstimate> loads = estimate_closed_loop(
        pools, traffic.mix, waves_for(traffic.mix, pools[0].pace->role != PoolRole::both));
    std::erase_if(loads, [most = most_clients_for(traffic)](const LoadEstimate& load) {
      return load.concurrency > most;
    });
    machines_.insert(machines_.end(), curves_.contains(machine) ? 0 : 1, machine);
    MachineCurve& curve = curves_[machine];
    curve.estimates.push_back({number_of(family), number_of(clan), std::move(loads),
                               candidate != nullptr ? candidate->gpus() : split.gpus()});
    curve.candidates.push_back(candidate);
    curve.splits.push_back(split);
  }

  void add_candidate(const Candidate& candidate) {
    std::vector<PacedPool> pools;
    for (const CandidatePool& pool : candidate.pools) {
      pools.push_back({&pool.pace.value(), pool.replicas});
    }
    add(candidate.machine(), pools, std::to_string(&candidate - space_.candidates.data()),
        &candidate, {});
  }

  void add_splits(const SplitMenu& menu) {
    for (const SplitLayout& split :
         split_layouts(menu, plan_.goal.max_gpus.value_or(default_max_gpus))) {
      add(menu.machine,
          {{&split.prefill->pace, split.prefill_replicas},
           {&split.decode->pace, split.decode_replicas}},
          fmt::format("{} {} {}", &menu - space_.menus.data(), split.prefill - menu.prefills.data(),
                      split.decode - menu.decodes.data()),
          nullptr, split);
    }
  }

  /// The next round of every machine, with a candidate for each layout in it.
  std::vector<Order> next_orders() {
    std::vector<Order> orders;
    std::vector<const Candidate**> unmade;
    std::vector<SplitLayout> splits;
    for (auto& [machine, curve] : curves_) {
      for (const FrontierSearch::Pick& pick : curve.search->next_round()) {
        orders.push_back({&curve, pick});
        const Candidate** candidate = &curve.candidates[pick.layout];
        if (*candidate == nullptr && std::ranges::count(unmade, candidate) == 0) {
          unmade.push_back(candidate);
          splits.push_back(curve.splits[pick.layout]);
        }
      }
    }
    std::vector<Candidate> made = space_.candidates_for(splits);
    for (std::size_t index = 0; index < made.size(); ++index) {
      *unmade[index] = &made_.emplace_back(std::move(made[index]));
    }
    // With the longest runs first, no core is left with one at the end.
    std::ranges::stable_sort(orders, std::greater(),
                             [](const Order& order) { return order.pick.concurrency; });
    return orders;
  }

  static Candidate at_load(Candidate candidate, std::int64_t clients) {
    const Choice load = closed_loop(candidate.written, *candidate.traffic, clients,
                                    candidate.pools[0].pace.value().role != PoolRole::both);
    candidate.choice.insert(candidate.choice.end(), load.begin(), load.end());
    Node& topology = candidate.search.topology;
    topology = with_choice(topology.set("traffic", without_own_pace(topology.at("traffic"))), load);
    candidate.search.terms.aim = SearchTerms::Aim::one_run;
    return candidate;
  }

  /// False if nothing was left to simulate.
  bool simulate(DistributedSearch& searcher, int round) {
    std::vector<Order> orders = next_orders();
    const bool had_orders = !orders.empty();
    std::vector<Candidate> points;
    std::vector<LoadSearch> runs;
    std::erase_if(orders, [&](const Order& order) {
      const Candidate& layout = *order.curve->candidates[order.pick.layout];
      if (layout.exclusion) {
        order.curve->search->record(order.pick, std::nullopt);
        plan_.candidates.push_back(layout);
      }
      return layout.exclusion.has_value();
    });
    for (const Order& order : orders) {
      points.push_back(
          at_load(*order.curve->candidates[order.pick.layout], order.pick.concurrency));
      runs.push_back(points.back().search);
    }
    const auto findings = searcher.run(runs, fmt::format("points simulated in round {}", round));
    for (std::size_t index = 0; index < orders.size(); ++index) {
      points[index].finding = findings[index];
      if (findings[index]) {
        record(orders[index], std::move(points[index]));
      } else {
        plan_.is_complete = false;
      }
    }
    return had_orders;
  }

  void record(const Order& order, Candidate point) {
    const Trial& trial = point.finding->trial;
    ++plan_.points_simulated;
    if (!trial.figures.mean_tpot_ms ||
        static_cast<double>(failed_in(trial)) >
            most_failed_share * static_cast<double>(trial.requests)) {
      point.exclusion = {"cannot_sustain",
                         "too few of its requests are answered" + failures_text(trial.figures)};
      order.curve->search->record(order.pick, std::nullopt);
      plan_.candidates.push_back(std::move(point));
      return;
    }
    order.curve->search->record(order.pick, front_point_of(point));
    order.curve->simulated.push_back(std::move(point));
  }

  void keep_front(std::vector<Candidate>& simulated) {
    const auto speed_of = [](const Candidate& point) { return front_point_of(point).speed; };
    std::ranges::stable_sort(simulated, {}, speed_of);
    std::vector<FrontPoint> points;
    std::ranges::transform(simulated, std::back_inserter(points), front_point_of);
    const std::vector<bool> is_on_front = pareto_front(points);
    double last_speed = 0;
    for (std::size_t index = 0; index < points.size(); ++index) {
      if (is_on_front[index] &&
          points[index].speed > std::exchange(last_speed, points[index].speed)) {
        plan_.frontier.push_back(std::move(simulated[index]));
      }
    }
  }

  Plan& plan_;
  PlanSpace& space_;
  std::map<std::string, MachineCurve> curves_;
  /// In the order in which they were given.
  std::vector<std::string> machines_;
  std::map<std::string, std::size_t> kin_numbers_;
  std::deque<Candidate> made_;
};

}  // namespace

FrontPoint front_point_of(const Candidate& point) {
  const TrialFigures& figures = point.finding.value().trial.figures;
  return {figures.output_throughput.value() / static_cast<double>(point.gpus()),
          1000 / figures.mean_tpot_ms.value()};
}

void draw_frontier(Plan& plan, PlanSpace& space, DistributedSearch& searcher) {
  const Candidate& any = space.candidates.at(0);
  if (any.traffic->mix.output_tokens <= 1) {
    throw InputError(any.written.where(), "answers of one token have no speed to draw",
                     "Give the traffic more output_tokens.");
  }
  if (has_several_models(any.written)) {
    throw InputError(
        any.written.at("engines").where(),
        "the pools serve several models, but a frontier is of one",
        "Draw one for each model: orrery plan --frontier --model NAME --machine NAME.");
  }
  FrontierDrawer(plan, space).draw(searcher);
}

}  // namespace orrery
