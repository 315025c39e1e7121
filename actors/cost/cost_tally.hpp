#pragma once

#include <array>
#include <cstdint>

#include "cost/provenance.hpp"
#include "cost/term.hpp"

namespace orrery {

/// The most paths in one plan. A path is the source that priced a step, with the refusals of the
/// sources before it on the ladder.
constexpr std::size_t max_ladder_paths = 30;

/// A refusal, and how many steps met it.
struct RefusalCount {
  Refusal refusal;
  std::int64_t count = 0;

  bool operator==(const RefusalCount&) const = default;
};

/// The steps of an engine that a user's own cost source priced or declined.
struct OwnTally {
  /// The steps that it priced. They are not counted in `steps_by_path`.
  std::int64_t steps = 0;
  std::array<std::int64_t, species_names.size()> ns_by_species{};
  /// Why it declined the others, earliest first.
  std::vector<RefusalCount> refusals;

  bool operator==(const OwnTally&) const = default;
};

/// The steps that one engine took. The sums are whole nanoseconds, so they do not depend on how
/// the steps were grouped into runs, and the terms add up to exactly the steps' durations.
struct CostTally {
  ByTerm<std::int64_t> ns_by_term{};
  /// Indexed as `PricePlan::paths`. The terms of one step may take several paths. The step then
  /// counts once: under the law's, if that priced any of it.
  std::array<std::int64_t, max_ladder_paths> steps_by_path{};
  std::array<std::int64_t, max_ladder_paths> ns_by_path{};
  /// The path of the first step that a price list declined, or -1. It is kept because a list
  /// declines different steps for different reasons, and the first is reported.
  std::int8_t first_refused_path = -1;
  OwnTally own;

  std::int64_t steps() const {
    std::int64_t sum = own.steps;
    for (const std::int64_t path_steps : steps_by_path) {
      sum += path_steps;
    }
    return sum;
  }

  bool operator==(const CostTally&) const = default;
};

}  // namespace orrery
