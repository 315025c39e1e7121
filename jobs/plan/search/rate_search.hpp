#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "orrery/plan.hpp"

namespace orrery {

using sdk::LoadLimit;
using sdk::TrialFigures;

// A load is the value of the traffic key that a plan turns: `rate`, or a trace's `speedup`.

/// One run of a candidate.
struct TrialOrder {
  double load = 0;
  /// In place of the traffic's own end. 0 leaves it as written.
  std::int64_t requests = 0;
  /// Multiplies every pool's replicas.
  std::int64_t scale = 1;

  auto operator<=>(const TrialOrder&) const = default;
};

/// What that run showed.
struct Trial {
  std::int64_t requests = 0;
  /// In the whole run and, if the traffic is generated, in its steady part too.
  bool meets_slo = false;
  double duration_s = 0;
  double mean_e2el_s = 0;
  /// From a conversation's first request to its last token. A request may be its own conversation.
  double mean_stay_s = 0;
  /// The wait that was still there near the end of the traffic, at the worst replica.
  double backlog_s = 0;
  /// For the report. The search does not read it.
  TrialFigures figures;
};

using RunTrial = std::function<Trial(const TrialOrder&)>;

struct SearchTerms {
  /// The mean requests per second at a load of 1.
  double requests_per_load = 1;
  /// Whether the traffic can go on for longer than it is written.
  bool can_lengthen = true;
  /// At a scale of 1.
  std::int64_t replicas = 1;
  /// The load to be served.
  std::optional<double> target;
  /// With a target, the least scale up to this that serves it is found first.
  std::int64_t most_scale = 1;
  /// A near answer to begin from, if there is one.
  std::optional<TrialOrder> hint;
};

struct Finding {
  /// If false, no load passes, and the rest describes the lightest that was tried.
  bool passes = false;
  TrialOrder order;
  Trial trial;
  LoadLimit limit = LoadLimit::slo;
};

/// The highest load, to about 1%, at which the traffic as written meets the SLO, and so does a run
/// that is long enough to show that the cluster keeps up. It depends on nothing but the trials.
Finding find_highest_load(const SearchTerms& terms, const RunTrial& run);

/// Loads are tried on a grid with this many steps to a factor of ten.
constexpr int load_steps_per_decade = 200;

}  // namespace orrery
