#include "lp/traffic/rate_curve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace orrery {
namespace {

constexpr double most_per_s = 1e9;

double area_between(const RatePoint& from, const RatePoint& to) {
  return (from.per_s + to.per_s) / 2 * (to.at - from.at).seconds();
}

}  // namespace

RateCurve read_rate_curve(const Node& map, const std::string& path, Problems& problems) {
  const std::size_t problems_before = problems.size();
  std::map<Time, double> points;
  for (const Node& entry : map.children()) {
    const auto refuse = [&](const std::string& cause, const char* remedy) {
      problems.push_back({entry.where(), fmt::format("{} {}", path, cause), remedy});
    };
    const std::string time = in_quotes(entry.key());
    const double ns = entry.key() == "0" ? 0 : as_duration_ns(entry.key()).value_or(-1);
    const double per_s = as_number(entry).value_or(-1);
    if (ns < 0 || ns > static_cast<double>(max_simulated_time.ns())) {
      refuse("cannot have the time " + time,
             "Write times from the start, with a unit and a space after the colon: {0h: 2, 90min: "
             "5, 12h: 20}.");
    } else if (per_s < 0 || per_s > most_per_s) {
      refuse(fmt::format("cannot be {} at {}", in_quotes(entry.text()), time),
             "Write a number from 0 to 1e9, for a second.");
    } else if (!points.emplace(Time::from_ns(static_cast<std::int64_t>(ns)), per_s).second) {
      refuse("has the time " + time + " twice", "For a sudden change, put the two a second apart.");
    }
  }
  if (map.children().size() < 2) {
    problems.push_back({map.where(), path + " needs two times or more",
                        "Write a number, or rates by time: {0h: 2, 12h: 20, 24h: 2}."});
  }
  RateCurve curve;
  if (problems.size() == problems_before) {
    points.emplace(Time(), points.begin()->second);
    for (const auto& [at, per_s] : points) {
      curve.push_back({at, per_s});
    }
  }
  return curve;
}

Node to_node(const RateCurve& curve) {
  Node map = Node::map();
  for (const RatePoint& point : curve) {
    map.append(point.per_s, duration_text(point.at.ns()));
  }
  return map;
}

double rate_at(const RateCurve& curve, Time time) {
  const auto to = std::ranges::upper_bound(curve, time, {}, &RatePoint::at);
  const RatePoint& from = *std::prev(to);
  return to == curve.end() ? from.per_s
                           : std::lerp(from.per_s, to->per_s,
                                       (time - from.at).seconds() / (to->at - from.at).seconds());
}

double arrivals_until(const RateCurve& curve, Time end) {
  double area = 0;
  std::size_t point = 0;
  for (; point + 1 < curve.size() && curve[point + 1].at <= end; ++point) {
    area += area_between(curve[point], curve[point + 1]);
  }
  return area + area_between(curve[point], {end, rate_at(curve, end)});
}

Time CurveWalker::time_of(double arrivals) {
  double slope = 0;
  for (; point_ + 1 < curve_.size(); ++point_) {
    const RatePoint& from = curve_[point_];
    const RatePoint& to = curve_[point_ + 1];
    const double area = area_between(from, to);
    if (area > 0 && arrivals <= passed_ + area) {
      slope = (to.per_s - from.per_s) / (to.at - from.at).seconds();
      break;
    }
    passed_ += area;
  }
  // The root of rate x t + slope x t^2 / 2 = left, in the form that also suits a slope of 0.
  const double rate = curve_[point_].per_s;
  const double left = arrivals - passed_;
  const double rate_then = std::sqrt(std::max(0.0, rate * rate + 2 * slope * left));
  const double seconds = left > 0 ? 2 * left / (rate + rate_then) : 0;
  latest_ = std::max(latest_, curve_[point_].at + Time::from_seconds(seconds));
  return latest_;
}

}  // namespace orrery
