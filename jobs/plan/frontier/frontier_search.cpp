#include "jobs/plan/frontier/frontier_search.hpp"

#include <algorithm>
#include <cmath>

namespace orrery {
namespace {

/// By how much a point that is like none simulated may beat its estimate.
constexpr double most_surprise = 0.08;
/// A point is worth a run if it may be this much faster than any with as much throughput, or the
/// other way round.
constexpr double least_gain = 0.012;
/// Layouts of more GPUs than this are many, and slow to simulate, so they must promise more.
constexpr std::int64_t large_layout_gpus = 32;
constexpr double least_gain_if_large = 0.035;
/// The picks of one round are this far apart, since each may make its neighbours needless.
constexpr double round_spacing = 0.25;

/// About the logarithm of the greater over the lesser, but the same bits on every host.
double gap_between(double a, double b) {
  return 2 * std::abs(a - b) / (a + b);
}

}  // namespace

FrontPoint FrontierSearch::Point::times(const FrontPoint& factors) const {
  return {load.output_throughput_per_gpu * factors.throughput,
          load.tokens_per_s_per_user * factors.speed};
}

FrontPoint FrontierSearch::Point::at_best() const {
  // What held its relative back may not hold it back.
  const auto hope = [&](double factor) {
    return std::max(factor, factor + (1 - factor) * std::min(1.0, 2 * distance)) *
           (1 + most_surprise * distance * distance);
  };
  return times({hope(error.throughput), hope(error.speed)});
}

FrontierSearch::FrontierSearch(std::span<const LayoutEstimate> layouts) {
  for (std::size_t index = 0; index < layouts.size(); ++index) {
    const LayoutEstimate& layout = layouts[index];
    for (const LoadEstimate& load : layout.loads) {
      points_.push_back({{index, load.concurrency},
                         layout.family,
                         layout.clan,
                         load,
                         layout.gpus > large_layout_gpus ? least_gain_if_large : least_gain});
    }
  }
}

double FrontierSearch::distance_between(const Point& a, const Point& b) {
  const double kinship = a.pick.layout == b.pick.layout ? 0
                         : a.family == b.family         ? 0.1
                         : a.clan == b.clan             ? 0.15
                                                        : 0.6;
  // Past its limit a layout queues and preempts, which says little of how it does below.
  const double across_limit = (a.load.pressure < 1) != (b.load.pressure < 1) ? 0.15 : 0;
  return std::min(1.0, kinship + across_limit + 0.3 * gap_between(a.load.batch, b.load.batch) +
                           0.6 * std::abs(a.load.pressure - b.load.pressure));
}

bool FrontierSearch::could_improve(const Point& point) const {
  const FrontPoint best = point.at_best();
  const auto rival = std::ranges::lower_bound(front_, best.speed / (1 + point.gain_needed), {},
                                              &FrontPoint::speed);
  return rival == front_.end() || rival->throughput * (1 + point.gain_needed) < best.throughput;
}

std::vector<FrontierSearch::Pick> FrontierSearch::next_round() {
  std::vector<Point*> hopeful;
  std::vector<FrontPoint> expected;
  for (Point& point : points_) {
    if (point.is_open && could_improve(point)) {
      hopeful.push_back(&point);
      // Of two that promise about the same, the one with fewer clients is quicker to simulate, and
      // has shorter queues.
      const double thrift = 1 - 0.02 * std::min(2.0, point.load.pressure);
      expected.push_back(point.times({point.error.throughput * thrift, point.error.speed}));
    }
  }
  const std::vector<bool> leads = pareto_front(expected);
  std::vector<Pick> picks;
  std::vector<FrontPoint> taken;
  for (std::size_t index = 0; index < hopeful.size(); ++index) {
    const auto is_near = [&](const FrontPoint& other) {
      return gap_between(other.speed, expected[index].speed) +
                 gap_between(other.throughput, expected[index].throughput) <
             round_spacing;
    };
    if (leads[index] && std::ranges::none_of(taken, is_near)) {
      taken.push_back(expected[index]);
      picks.push_back(hopeful[index]->pick);
    }
  }
  return picks;
}

void FrontierSearch::record(const Pick& pick, const std::optional<FrontPoint>& simulated) {
  const Point done = *std::ranges::find(points_, pick, &Point::pick);
  const FrontPoint estimate = done.times({1, 1});
  for (Point& point : points_) {
    if (simulated ? point.pick == pick : point.family == done.family) {
      point.is_open = false;
    }
    if (const double distance = distance_between(point, done);
        simulated && distance < point.distance) {
      point.distance = distance;
      point.error = {simulated->throughput / estimate.throughput,
                     simulated->speed / estimate.speed};
    }
  }
  if (simulated) {
    front_.push_back(*simulated);
    const std::vector<bool> stays = pareto_front(front_);
    std::size_t index = 0;
    std::erase_if(front_, [&](const FrontPoint& /*point*/) { return !stays[index++]; });
    std::ranges::sort(front_, {}, &FrontPoint::speed);
  }
}

}  // namespace orrery
