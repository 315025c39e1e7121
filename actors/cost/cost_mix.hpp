#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/node.hpp"
#include "cost/cost_tally.hpp"
#include "cost/provenance.hpp"
#include "orrery/summary_parts.hpp"

namespace orrery {

/// A run is not admissible if fallback sources priced more than this share of its step time.
/// A source is a fallback for a step if one before it on the ladder declined that step.
constexpr double max_refused_second_fraction = 0.05;

/// How the steps of a run were priced. Times are doubles, because the sum over a large cluster
/// could overflow 64-bit nanoseconds.
struct CostMix {
  std::int64_t steps = 0;
  std::int64_t refused_steps = 0;
  double total_ns = 0;
  double refused_ns = 0;
  std::array<double, species_names.size()> ns_by_species{};
  ByTerm<double> ns_by_term{};
  /// In the order in which they were first added.
  std::vector<RefusalCount> refusals;

  /// Adds an engine's steps. `paths` are those of the plan that priced them.
  void add(const CostTally& tally, std::span<const Provenance> paths);
  /// Adds another pool.
  void add(const CostMix& other);

  /// Nothing for a run with no steps.
  std::optional<double> refused_step_fraction() const;
  /// Nothing for a run whose steps took no time.
  std::optional<double> refused_second_fraction() const;
  bool admissible() const;

  bool operator==(const CostMix&) const = default;
};

sdk::CostSummary summary_of(const CostMix& mix);

/// The `cost` object of summary.json.
Node to_node(const sdk::CostSummary& cost);

}  // namespace orrery
