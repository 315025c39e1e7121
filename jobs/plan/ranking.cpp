#include "jobs/plan/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace orrery {

std::vector<std::size_t> rank(std::span<const Standing> standings) {
  std::vector<std::size_t> order(standings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    const Standing& each = standings[index];
    return std::tuple(each.outlay, -each.merit, each.gpus, -each.tokens_per_s_per_user);
  });
  return order;
}

std::size_t count_leaders(std::span<const Standing> ranked) {
  constexpr double least_share_of_best = 0.9;
  return std::ranges::count_if(ranked.first(std::min(most_leaders, ranked.size())),
                               [&](const Standing& each) {
                                 return each.outlay == ranked[0].outlay &&
                                        each.merit >= least_share_of_best * ranked[0].merit;
                               });
}

bool is_clear_lead(std::span<const double> best, std::span<const double> other) {
  static_assert(leader_seeds == 5);
  constexpr double students_t = 2.776;
  constexpr double resolution = 0.012;
  constexpr double count = leader_seeds;
  const double mean_best = std::accumulate(best.begin(), best.end(), 0.0) / count;
  const double mean_lead = mean_best - std::accumulate(other.begin(), other.end(), 0.0) / count;
  double squares = 0;
  for (std::size_t seed = 0; seed < leader_seeds; ++seed) {
    const double deviation = best[seed] - other[seed] - mean_lead;
    squares += deviation * deviation;
  }
  return mean_lead >
         std::max(students_t * std::sqrt(squares / (count - 1) / count), resolution * mean_best);
}

std::vector<bool> pareto_front(std::span<const FrontPoint> points) {
  std::vector<std::size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  const auto descending = [&](std::size_t index) {
    return std::pair(-points[index].throughput, -points[index].speed);
  };
  std::ranges::sort(order, {}, descending);
  std::vector<bool> is_on_front(points.size());
  std::size_t fastest = order.empty() ? 0 : order[0];
  for (const std::size_t index : order) {
    if (points[index].speed > points[fastest].speed || descending(index) == descending(fastest)) {
      is_on_front[index] = true;
      fastest = index;
    }
  }
  return is_on_front;
}

}  // namespace orrery
