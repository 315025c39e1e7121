#pragma once

#include <vector>

#include "base/fields.hpp"
#include "clock/time.hpp"

namespace orrery {

struct RatePoint {
  Time at;
  double per_s = 0;
};

/// A rate that runs in straight lines between points, and stays level after the last. The first
/// point is at time 0.
using RateCurve = std::vector<RatePoint>;

/// Reads a map from times to rates, which is under the key `rate`. Empty if it is unsound.
RateCurve read_rate_curve(const Node& map, const std::string& path, Problems& problems);
Node to_node(const RateCurve& curve);

double rate_at(const RateCurve& curve, Time time);
/// The area under the curve up to `end`: how many arrivals are expected by then.
double arrivals_until(const RateCurve& curve, Time end);

/// The inverse of `arrivals_until`. It turns arrivals at a rate of 1 into arrivals on the curve.
class CurveWalker {
 public:
  explicit CurveWalker(RateCurve curve) : curve_(std::move(curve)) {}

  /// `arrivals` never goes back. Infinity if the rate ends at 0 before there are that many.
  Time time_of(double arrivals);

 private:
  RateCurve curve_;
  /// The last point that has been passed, and the area before it.
  std::size_t point_ = 0;
  double passed_ = 0;
  Time latest_;
};

}  // namespace orrery
