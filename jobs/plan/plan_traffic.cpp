#include "jobs/plan/plan_traffic.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cluster/topology/overrides.hpp"
#include "jobs/plan/frontier/closed_loop.hpp"
#include "jobs/plan/search/trial_topology.hpp"
#include "lp/traffic/open_traffic.hpp"

namespace orrery {
namespace {

constexpr std::int64_t default_plan_requests = 2000;

/// In one of its classes, or else in the section itself.
const Node* in_any_part(const Node& section, const char* key) {
  if (const Node* classes = value_at(section, {"classes"})) {
    for (const Node& each : classes->children()) {
      if (const Node* value = value_at(each, {key})) {
        return value;
      }
    }
  }
  return value_at(section, {key});
}

Traffic read_with_any_load(Node section, TrafficOptions options, Problems& warnings) {
  const Node* rate = in_any_part(section, "rate");
  if (section.is_map() && in_any_part(section, "trace") == nullptr &&
      (rate == nullptr || !rate->is_map())) {
    if (value_at(section, {"classes"}) == nullptr) {
      override_key(section, {"rate"}, 1);
    }
    if (in_any_part(section, "requests") == nullptr &&
        in_any_part(section, "duration") == nullptr) {
      override_key(section, {"requests"}, default_plan_requests);
    }
  }
  Problems problems;
  options.default_rate = 1;
  Traffic traffic = read_traffic(section, options, problems, warnings);
  if (const Node* concurrency = in_any_part(section, "concurrency")) {
    problems.push_back(
        {concurrency->where(),
         "traffic.concurrency makes a closed loop, which slows down as the cluster does and so "
         "has no highest rate",
         "Remove it (--set traffic.concurrency=null), or use 'orrery run' or --frontier."});
  }
  throw_if_any(problems);
  return traffic;
}

/// The mean at a speed-up of 1. Also turns a `duration` into a count, so that every speed-up
/// replays the same requests.
double mean_trace_rate(TrafficSettings& traffic, const Location& where) {
  traffic.requests = traffic.expected_requests;
  traffic.duration.reset();
  traffic.trace->speedup = 1;
  Time last;
  const auto workload = open_workload(traffic, Random(0, "traffic"));
  while (const std::optional<Demand> demand = workload->next()) {
    last = demand->at;
  }
  if (last == Time()) {
    throw InputError(where, "the trace's requests all arrive at once, so it has no rate to raise",
                     "Give more of it, or generate traffic with its lengths.");
  }
  return static_cast<double>(*traffic.requests) / last.seconds();
}

/// What one source sends, in requests a second.
struct SourceRates {
  double peak = 0;
  double first = 0;
  double least = 0;
  double requests = 0;
};

/// Also holds a rate that changes at its peak.
SourceRates level_at_peak(TrafficSettings& source, const RequestMix& mix, const Location& where) {
  const double turns = mix.requests_per_conversation;
  if (source.has_timed_trace()) {
    TrafficSettings copy = source;
    const double rate = source.trace->speedup * mean_trace_rate(copy, where);
    return {rate, rate, 0, static_cast<double>(copy.requests.value())};
  }
  const RateCurve curve = source.rate_curve.empty()
                              ? RateCurve{{Time(), source.rate.value_or(INFINITY)}}
                              : std::exchange(source.rate_curve, {});
  const Time end = source.duration.value_or(curve.back().at);
  double most = rate_at(curve, end);
  double least = most;
  for (const RatePoint& point : curve) {
    most = point.at <= end ? std::max(most, point.per_s) : most;
    least = point.at <= end ? std::min(least, point.per_s) : least;
  }
  if (!std::isfinite(most) || most <= 0) {
    throw InputError(where, "a class has no rate that a plan could raise or serve",
                     "Give each class a finite rate above 0, or a trace with times.");
  }
  source.rate = most;
  return {
      turns * most, turns * curve[0].per_s, turns * least,
      source.requests ? static_cast<double>(*source.requests) : turns * arrivals_until(curve, end)};
}

void add_to_mix(RequestMix& mix, const RequestMix& more, double share) {
  for (const auto field :
       {&RequestMix::input_tokens, &RequestMix::output_tokens, &RequestMix::shared_tokens,
        &RequestMix::think_s, &RequestMix::requests_per_conversation,
        &RequestMix::long_output_tokens}) {
    mix.*field += share * (more.*field - mix.*field);
  }
}

/// Fills in the mix, and levels each source.
SourceRates survey_sources(Traffic& traffic, const Node& section, std::int64_t seed,
                           PlanTraffic& plan) {
  SourceRates all;
  for (TrafficSource& source : traffic.sources) {
    TrafficSettings& settings = source.settings;
    const Node* own = value_at(section, {"classes", source.name});
    const RequestMix mix = sample_request_mix(settings, seed);
    const SourceRates rates =
        level_at_peak(settings, mix, (own != nullptr ? *own : section).where());
    all = {all.peak + rates.peak, all.first + rates.first, all.least + rates.least,
           all.requests + rates.requests};
    add_to_mix(plan.mix, mix, rates.peak / all.peak);
    plan.shares_prefixes = plan.shares_prefixes || settings.has_conversations() ||
                           settings.prefix_tokens > 0 ||
                           (settings.trace && settings.trace->survey.traits.has_hash_ids);
  }
  return all;
}

/// Makes the pace of traffic that has one source 1, so that a load is that pace itself. Returns
/// what the pace was.
double take_pace(Traffic& traffic, const Location& where) {
  TrafficSettings& source = traffic.sources.at(0).settings;
  if (!source.has_timed_trace()) {
    return std::exchange(source.rate.value(), 1);
  }
  const double speedup = source.trace->speedup;
  mean_trace_rate(source, where);
  traffic.requests = source.requests;
  traffic.duration.reset();
  return speedup;
}

/// `own_load` is that of the traffic as it is written.
std::optional<double> target_load(const sdk::PlanGoal& goal, const PlanTraffic& plan,
                                  bool has_curve, double own_load) {
  if (goal.target_speedup && !plan.is_sped_up && !has_curve) {
    throw InputError({"--target-speedup"},
                     "needs a trace that has times of its own, classes or a rate that changes",
                     "Use --target-rate.");
  }
  if (goal.target_speedup) {
    return *goal.target_speedup * (plan.is_sped_up ? 1 : own_load);
  }
  if (goal.target_rate) {
    return *goal.target_rate / (plan.is_sped_up ? plan.requests_per_load : 1);
  }
  return plan.changing ? std::optional(own_load) : std::nullopt;
}

}  // namespace

PlanTraffic read_plan_traffic(const Node& topology, std::int64_t seed, const sdk::PlanGoal& goal,
                              bool wants_scaling, Problems& warnings) {
  const Node* written = value_at(topology, {"traffic"});
  const Node* pools = value_at(topology, {"engines"});
  const Node given = written != nullptr ? *written : Node::map();
  const Node section = goal.frontier ? without_own_pace(given) : given;
  Traffic traffic =
      read_with_any_load(section, traffic_options(pools != nullptr ? *pools : Node()), warnings);
  const Node whole = to_node(traffic);
  const bool has_curve =
      traffic.any([](const TrafficSettings& source) { return !source.rate_curve.empty(); });
  const bool has_times = traffic.any(&TrafficSettings::has_timed_trace);
  const bool is_lone = traffic.only_source() != nullptr;
  PlanTraffic plan{.is_sped_up = has_times || !is_lone, .trace = outline_of_trace(traffic)};
  const SourceRates rates = survey_sources(traffic, section, seed, plan);
  const double own_load = is_lone ? take_pace(traffic, section.where()) : 1;
  plan.requests_per_load = rates.peak / own_load;
  plan.most_requests = is_lone && plan.trace ? traffic.expected_requests() : std::nullopt;
  const bool has_trace = in_any_part(section, "trace") != nullptr;
  plan.can_lengthen = !has_trace || (has_curve && !is_lone);
  plan.section = to_node(traffic);
  if (plan.can_lengthen) {
    // A plan leaves out the time in which batches fill by a rule of its own.
    plan.section.erase("warmup");
  }
  for (const TrafficClass& each : traffic.classes) {
    plan.slos.insert(plan.slos.end(), each.slo ? 1 : 0, each.slo.value_or(Slo()));
  }
  if (!goal.frontier && (has_curve || (wants_scaling && has_times))) {
    plan.changing = {whole, rates.first / rates.peak, rates.least / rates.peak, rates.requests};
  }
  plan.target = target_load(goal, plan, has_curve, own_load);
  if (plan.changing) {
    plan.changing->section = sped_up(whole, *plan.target / own_load);
  }
  if (has_curve) {
    plan.section = with_requests(plan.section, default_plan_requests);
  }
  return plan;
}

}  // namespace orrery
