#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace orrery {

/// A candidate, as far as its rank goes.
struct Standing {
  /// What must be least: with a target, its GPUs or their price; otherwise the same for all.
  double outlay = 0;
  /// What must be most among those of equal outlay. It is in proportion to the highest load.
  double merit = 0;
  /// Break ties, in this order.
  double gpus = 0;
  double tokens_per_s_per_user = 0;
};

/// Indices, best first. Equals keep their order.
std::vector<std::size_t> rank(std::span<const Standing> standings);

constexpr std::size_t most_leaders = 8;

/// How many of these, which are in order of rank, are so near the best that chance could put them
/// first. The best counts too.
std::size_t count_leaders(std::span<const Standing> ranked);

/// A leader is searched with this many seeds, the topology's own included.
constexpr std::size_t leader_seeds = 5;

/// Whether the best's lead, seed by seed, is more than chance (a paired t-test at 95%) and more
/// than the search can resolve. Each has `leader_seeds` merits.
bool is_clear_lead(std::span<const double> best, std::span<const double> other);

struct FrontPoint {
  double throughput = 0;
  double speed = 0;
};

/// For each point, whether no other is as good in both and better in one.
std::vector<bool> pareto_front(std::span<const FrontPoint> points);

}  // namespace orrery
