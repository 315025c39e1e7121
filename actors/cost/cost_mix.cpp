#include "cost/cost_mix.hpp"

#include <stdexcept>

#include "base/node_of.hpp"

namespace orrery {
namespace {

void count_refusal(std::vector<RefusalCount>& counts, const RefusalCount& more) {
  for (RefusalCount& known : counts) {
    if (known.refusal == more.refusal) {
      known.count += more.count;
      return;
    }
  }
  counts.push_back(more);
}

template <class Value, std::size_t size>
void add_each(std::array<double, size>& sums, const std::array<Value, size>& more) {
  for (std::size_t index = 0; index < size; ++index) {
    sums[index] += static_cast<double>(more[index]);
  }
}

/// The times that are not zero, in seconds.
sdk::Named<double> seconds_by_name(std::span<const std::string_view> names,
                                   std::span<const double> times_ns) {
  sdk::Named<double> seconds;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (times_ns[index] > 0) {
      seconds.emplace_back(names[index], times_ns[index] / 1e9);
    }
  }
  return seconds;
}

}  // namespace

void CostMix::add(const CostTally& tally, std::span<const Provenance> paths) {
  steps += tally.own.steps;
  add_each(ns_by_species, tally.own.ns_by_species);
  for (const std::int64_t species_ns : tally.own.ns_by_species) {
    total_ns += static_cast<double>(species_ns);
  }
  for (const RefusalCount& refusal : tally.own.refusals) {
    count_refusal(refusals, refusal);
  }
  for (std::size_t index = 0; index < max_ladder_paths; ++index) {
    const std::int64_t path_steps = tally.steps_by_path[index];
    if (path_steps == 0 && tally.ns_by_path[index] == 0) {
      continue;
    }
    if (index >= paths.size()) {
      throw std::invalid_argument("a tally counts steps that its plan cannot have priced");
    }
    const Provenance& path = paths[index];
    const auto path_ns = static_cast<double>(tally.ns_by_path[index]);
    steps += path_steps;
    total_ns += path_ns;
    ns_by_species[static_cast<std::size_t>(path.species())] += path_ns;
    // With a user's source, a step reaches the built-in ones only if that source declined it.
    if (path.refused() || !tally.own.refusals.empty()) {
      refused_steps += path_steps;
      refused_ns += path_ns;
    }
    for (const Refusal& refusal : path.refusals()) {
      count_refusal(refusals, {refusal, path_steps});
    }
  }
  add_each(ns_by_term, tally.ns_by_term);
}

void CostMix::add(const CostMix& other) {
  steps += other.steps;
  refused_steps += other.refused_steps;
  total_ns += other.total_ns;
  refused_ns += other.refused_ns;
  add_each(ns_by_species, other.ns_by_species);
  add_each(ns_by_term, other.ns_by_term);
  for (const RefusalCount& refusal : other.refusals) {
    count_refusal(refusals, refusal);
  }
}

std::optional<double> CostMix::refused_step_fraction() const {
  if (steps == 0) {
    return std::nullopt;
  }
  return static_cast<double>(refused_steps) / static_cast<double>(steps);
}

std::optional<double> CostMix::refused_second_fraction() const {
  if (total_ns == 0) {
    return std::nullopt;
  }
  return refused_ns / total_ns;
}

bool CostMix::admissible() const {
  return refused_second_fraction().value_or(0) <= max_refused_second_fraction;
}

sdk::CostSummary summary_of(const CostMix& mix) {
  sdk::CostSummary summary{.steps = mix.steps,
                           .refused_steps = mix.refused_steps,
                           .seconds = mix.total_ns / 1e9,
                           .seconds_by_species = seconds_by_name(species_names, mix.ns_by_species),
                           .seconds_by_term = seconds_by_name(term::names, mix.ns_by_term),
                           .refused_step_fraction = mix.refused_step_fraction(),
                           .refused_second_fraction = mix.refused_second_fraction(),
                           .admissible = mix.admissible()};
  for (const auto& [refusal, count] : mix.refusals) {
    summary.refusals.push_back({refusal.source(), refusal.reason(), count});
  }
  return summary;
}

Node to_node(const sdk::CostSummary& cost) {
  const auto refusal_node = [](const sdk::DeclinedSteps& steps) {
    return Node::map({{"source", steps.source}, {"reason", steps.reason}, {"count", steps.count}});
  };
  return Node::map({{"steps", cost.steps},
                    {"refused_steps", cost.refused_steps},
                    {"seconds", cost.seconds},
                    {"seconds_by_species", map_of(cost.seconds_by_species)},
                    {"seconds_by_term", map_of(cost.seconds_by_term)},
                    {"refused_step_fraction", cost.refused_step_fraction},
                    {"refused_second_fraction", cost.refused_second_fraction},
                    {"refusals", list_of(cost.refusals, refusal_node)},
                    {"admissible", cost.admissible}});
}

}  // namespace orrery
