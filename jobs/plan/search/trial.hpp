#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "orrery/plan.hpp"

namespace orrery {

using sdk::LoadLimit;
using sdk::TrialFigures;

// A load is what a plan turns: `traffic.rate` or, for a trace with times, for classes and for a
// rate that changes, a factor on every pace.

struct SearchTerms;

struct PoolSize {
  /// With a `target_outstanding`, the pool scales, and this is its most.
  std::int64_t replicas = 1;
  double target_outstanding = 0;
  std::int64_t min_replicas = 1;
  std::int64_t first_replicas = 1;

  auto operator<=>(const PoolSize&) const = default;
};

/// One run of a candidate.
struct TrialOrder {
  double load = 0;
  /// In place of the traffic's own end. 0 leaves it as written.
  std::int64_t requests = 0;
  /// Multiplies every pool's replicas.
  std::int64_t scale = 1;
  /// If it is not empty, each pool's own size in place of that.
  std::vector<PoolSize> pools;

  std::int64_t replicas_of(std::size_t pool, const SearchTerms& terms) const;
  std::int64_t replicas(const SearchTerms& terms) const;
  auto operator<=>(const TrialOrder&) const = default;
};

/// What that run showed.
struct Trial {
  std::int64_t requests = 0;
  /// Every class's, in the whole run and, if the traffic can be lengthened, in its steady part too.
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
  enum class Aim : std::uint8_t {
    highest_load,
    /// The topology as it stands.
    one_run,
    /// These begin from `hint`, which serves the traffic's peak, and keep its load.
    fixed_fleet,
    scaling_fleet,
  };

  struct Pool {
    /// At a scale of 1.
    std::int64_t replicas = 1;
    std::int64_t gpus_per_replica = 1;
  };

  /// The mean requests per second at a load of 1.
  double requests_per_load = 1;
  /// Whether the traffic can go on for longer than it is written.
  bool can_lengthen = true;
  /// In the topology's order.
  std::vector<Pool> pools{Pool()};
  /// The load to be served.
  std::optional<double> target;
  /// With a target, the least scale up to this that serves it is found first.
  std::int64_t most_scale = 1;
  /// A near answer to begin from, if there is one.
  std::optional<TrialOrder> hint;
  /// Whether each pool is then made as small as it can be, whatever their ratio.
  bool sizes_pools_apart = false;
  Aim aim = Aim::highest_load;
};

inline std::int64_t TrialOrder::replicas_of(std::size_t pool, const SearchTerms& terms) const {
  return pools.empty() ? scale * terms.pools.at(pool).replicas : pools.at(pool).replicas;
}

inline std::int64_t TrialOrder::replicas(const SearchTerms& terms) const {
  std::int64_t sum = 0;
  for (std::size_t pool = 0; pool < terms.pools.size(); ++pool) {
    sum += replicas_of(pool, terms);
  }
  return sum;
}

struct Finding {
  /// If false, no load passes, and the rest describes the lightest that was tried.
  bool passes = false;
  TrialOrder order;
  Trial trial;
  LoadLimit limit = LoadLimit::slo;
};

}  // namespace orrery
