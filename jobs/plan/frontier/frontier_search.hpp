#pragma once

#include <optional>
#include <span>

#include "jobs/plan/estimate/fleet_estimate.hpp"
#include "jobs/plan/ranking.hpp"

namespace orrery {

/// What the search knows of a layout.
struct LayoutEstimate {
  /// Layouts of a family differ only in their counts of replicas, and those of a clan have the same
  /// widths where they decode.
  std::size_t family = 0;
  std::size_t clan = 0;
  std::vector<LoadEstimate> loads;
  std::int64_t gpus = 1;
};

/// Chooses which loads of which layouts to simulate, round by round, until none that is left could
/// improve on those that have been. A point is taken to miss its estimate as the most like one that
/// was simulated did, and gets the benefit of the doubt: the more so, the less like it that one is.
class FrontierSearch {
 public:
  struct Pick {
    std::size_t layout = 0;
    std::int64_t concurrency = 0;

    bool operator==(const Pick&) const = default;
  };

  explicit FrontierSearch(std::span<const LayoutEstimate> layouts);

  /// Empty once the search is over. It depends only on what has been recorded.
  std::vector<Pick> next_round();
  /// What a pick gave. Without a point, its family cannot serve the traffic.
  void record(const Pick& pick, const std::optional<FrontPoint>& simulated);

 private:
  struct Point {
    Pick pick;
    std::size_t family = 0;
    std::size_t clan = 0;
    LoadEstimate load;
    double gain_needed = 0;
    bool is_open = true;
    /// Of the most like point that was simulated: how unlike it is, from 0 to 1, and its figures
    /// over its estimates.
    double distance = 1;
    FrontPoint error{1, 1};

    FrontPoint times(const FrontPoint& factors) const;
    FrontPoint at_best() const;
  };

  static double distance_between(const Point& a, const Point& b);
  bool could_improve(const Point& point) const;

  std::vector<Point> points_;
  /// The simulated points that no other beats, by rising speed.
  std::vector<FrontPoint> front_;
};

}  // namespace orrery
