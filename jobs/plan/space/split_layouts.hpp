#pragma once

#include "jobs/plan/estimate/fleet_estimate.hpp"
#include "jobs/plan/search_space.hpp"

namespace orrery {

/// The GPUs of an NVL72 rack: the most in a layout that a plan makes up, unless it is told.
constexpr std::int64_t default_max_gpus = 72;

/// One way to set up a prefill pool or a decode pool, which is known to fit.
struct PoolOption {
  /// Its keys, but for `replicas`.
  Node section;
  PoolPace pace;
};

/// Pools that can be paired.
struct SplitMenu {
  /// What every pair sets besides `engines`.
  Choice common;
  std::string machine;
  std::vector<PoolOption> prefills;
  std::vector<PoolOption> decodes;
};

struct SplitLayout {
  const SplitMenu* menu = nullptr;
  const PoolOption* prefill = nullptr;
  const PoolOption* decode = nullptr;
  std::int64_t prefill_replicas = 1;
  std::int64_t decode_replicas = 1;

  std::int64_t gpus() const {
    return prefill_replicas * prefill->pace.gpus + decode_replicas * decode->pace.gpus;
  }
  Choice choice() const;
  bool operator==(const SplitLayout&) const = default;
};

/// Drops the options that another of no more GPUs is estimated to beat at every load.
void keep_best_options(SplitMenu& menu);

/// Every pair, in every ratio of up to 16 to 1, or of up to 9 replicas in all.
std::vector<SplitLayout> split_layouts(const SplitMenu& menu, std::int64_t max_gpus);

/// The few that are estimated to serve the most for each GPU within the SLO or, with a target in
/// requests a second, to need the fewest GPUs for it.
std::vector<SplitLayout> promising_splits(const SplitMenu& menu, const Slo& slo,
                                          const RequestMix& mix, std::optional<double> target,
                                          std::int64_t max_gpus);

}  // namespace orrery
