#include "jobs/plan/search/rate_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/node.hpp"
#include "jobs/plan/search/edge.hpp"
#include "jobs/plan/search/fleet_search.hpp"

namespace orrery {
namespace {

/// Batches take several stays to fill, and until they have, any cluster looks fast.
constexpr double least_stays = 8;
/// Where no latency bound shows an overload, only the length of the run does.
constexpr double least_stays_at_capacity = 32;
constexpr double least_requests_at_capacity = 10'000;
/// An overload of 1% leaves a wait of 1% of the time gone by.
constexpr double most_backlog_share = 0.005;
constexpr std::int64_t most_requests_per_replica = 100'000;
constexpr std::int64_t most_trial_requests = 10'000'000;
/// With so few requests in flight for each replica, less load would not help.
constexpr double idle_requests_in_flight = 0.02;

constexpr std::int64_t lowest_step = std::int64_t{-6} * load_steps_per_decade;
constexpr std::int64_t highest_step = std::int64_t{9} * load_steps_per_decade;

/// Three digits: easy to type, and the same whatever the last bit of `pow` is.
double load_at(std::int64_t step) {
  const double exact = std::pow(10.0, static_cast<double>(step) / load_steps_per_decade);
  return as_number(Node::plain(fmt::format("{:.2e}", exact))).value();
}

std::int64_t step_near(double load) {
  return std::clamp<std::int64_t>(std::llround(std::log10(load) * load_steps_per_decade),
                                  lowest_step, highest_step);
}

class LoadFinder {
 public:
  LoadFinder(const SearchTerms& terms, const RunTrial& run) : terms_(terms), run_(run) {}

  Finding find() {
    if (!terms_.target || terms_.most_scale == 1) {
      return or_target(terms_.hint ? highest_from(*terms_.hint, 2) : highest_from(scout(), 32));
    }
    Finding least = least_scale();
    if (least.passes && terms_.sizes_pools_apart) {
      const auto serves = [&](const TrialOrder& size) {
        return !fault_of(settled_at_target(size));
      };
      least = finding_at(settled_at_target(with_fewest_replicas(least.order, terms_, serves)),
                         LoadLimit::slo);
    }
    return least.passes ? or_target(highest_from(least.order, 8)) : least;
  }

 private:
  const Trial& trial(const TrialOrder& order) {
    const auto known = trials_.find(order);
    return known != trials_.end() ? known->second : trials_[order] = run_(order);
  }

  double request_rate(const TrialOrder& order) const {
    return order.load * terms_.requests_per_load;
  }

  /// How many requests are sent during so many stays.
  double requests_in(double stays, const TrialOrder& order) {
    return stays * trial(order).mean_stay_s * request_rate(order);
  }

  bool is_shorter_than(double requests, const TrialOrder& order) {
    return static_cast<double>(trial(order).requests) < requests;
  }

  std::int64_t most_requests(const TrialOrder& order) const {
    return std::min(most_trial_requests, most_requests_per_replica * order.replicas(terms_));
  }

  bool can_lengthen(const TrialOrder& order) {
    return terms_.can_lengthen && trial(order).requests < most_requests(order);
  }

  /// Nothing if it passes. A pass that `lengthened` can improve on is provisional.
  std::optional<LoadLimit> fault_of(const TrialOrder& order) {
    const Trial& seen = trial(order);
    const double span_s = static_cast<double>(seen.requests) / request_rate(order);
    if (!seen.meets_slo) {
      return LoadLimit::slo;
    }
    if (seen.backlog_s > most_backlog_share * span_s) {
      return LoadLimit::throughput;
    }
    if (is_shorter_than(requests_in(can_lengthen(order) ? 1 : least_stays, order), order)) {
      return terms_.can_lengthen ? LoadLimit::throughput : LoadLimit::trace_length;
    }
    return trial({order.load, 0, order.scale, order.pools}).meets_slo
               ? std::nullopt
               : std::optional(LoadLimit::slo);
  }

  /// The same with more requests, if this run is too short to trust and can be longer.
  std::optional<TrialOrder> lengthened(TrialOrder order, bool is_at_capacity) {
    const double needed = is_at_capacity ? std::max(least_requests_at_capacity,
                                                    requests_in(least_stays_at_capacity, order))
                                         : requests_in(least_stays, order);
    if (!is_shorter_than(needed, order) || !can_lengthen(order)) {
      return std::nullopt;
    }
    const double hundreds = std::ceil(1.1 * std::min(needed, 1e9) / 100);
    order.requests = std::min(most_requests(order), 100 * static_cast<std::int64_t>(hundreds));
    return order;
  }

  bool is_idle_and_misses(const TrialOrder& order) {
    const double in_flight = request_rate(order) * trial(order).mean_e2el_s;
    return fault_of(order) == LoadLimit::slo &&
           in_flight < idle_requests_in_flight * static_cast<double>(order.replicas(terms_));
  }

  /// A first guess: a little under the pace at which a flood of requests is served.
  TrialOrder scout() {
    const Trial& flood =
        trial({load_at(highest_step),
               std::min<std::int64_t>(250 * TrialOrder().replicas(terms_), 25'000)});
    const double served = static_cast<double>(flood.requests) / std::max(flood.duration_s, 1e-9);
    return {std::max(load_at(lowest_step), 0.8 * served / terms_.requests_per_load)};
  }

  Finding finding_at(const TrialOrder& order, LoadLimit limit) {
    const std::optional<LoadLimit> fault = fault_of(order);
    return {!fault, order, trial(order), fault.value_or(limit)};
  }

  Finding highest_from(TrialOrder order, std::int64_t stride) {
    const auto at = [&](std::int64_t step) {
      return TrialOrder{load_at(step), order.requests, order.scale, order.pools};
    };
    const Edge edge{lowest_step,
                    highest_step,
                    128,
                    [&](std::int64_t step) { return !fault_of(at(step)); },
                    [&](std::int64_t step) { return is_idle_and_misses(at(step)); },
                    [&](std::int64_t step) { return lengthened(at(step), false) ? 8 : 1; }};
    for (;; stride = 4) {
      const std::int64_t step = edge.find(step_near(order.load), stride);
      order = at(step);
      if (fault_of(order) || step + 4 > highest_step) {
        return finding_at(order, LoadLimit::slo);
      }
      if (const auto longer = lengthened(order, false)) {
        order = *longer;
        continue;
      }
      // Near capacity, the first step up may show a backlog and the next few break the SLO.
      LoadLimit limit = fault_of(at(step + 1)).value();
      if (limit == LoadLimit::throughput && !trial(at(step + 4)).meets_slo) {
        limit = LoadLimit::slo;
      }
      const auto longer = lengthened(order, limit != LoadLimit::slo);
      if (!longer) {
        return finding_at(order, limit);
      }
      order = *longer;
    }
  }

  /// The run at the target that is long enough to settle whether it is served.
  TrialOrder settled_at_target(const TrialOrder& size) {
    TrialOrder order{*terms_.target, 0, size.scale, size.pools};
    for (int backlogs = 0; fault_of(order) != LoadLimit::slo;) {
      const bool falls_behind = fault_of(order).has_value();
      const auto longer = lengthened(order, falls_behind);
      backlogs += falls_behind ? 1 : 0;
      if (!longer || backlogs == 2) {
        break;
      }
      order = *longer;
    }
    return order;
  }

  Finding least_scale() {
    // The edge is looked for among negated scales, as it is the larger ones that pass.
    const auto at = [&](std::int64_t negated) { return settled_at_target({.scale = -negated}); };
    const auto is_hopeless = [&](std::int64_t negated) {
      const TrialOrder order = at(negated);
      return request_rate(order) * trial(order).mean_e2el_s <
             0.1 * static_cast<double>(order.replicas(terms_));
    };
    const Edge edge{-terms_.most_scale, -1, terms_.most_scale,
                    [&](std::int64_t negated) { return !fault_of(at(negated)); }, is_hopeless};
    const auto guess = static_cast<std::int64_t>(
        std::min(std::ceil(*terms_.target / scout().load), static_cast<double>(terms_.most_scale)));
    return finding_at(at(edge.find(-guess, 1 + guess / 4)), LoadLimit::slo);
  }

  /// The target may lie between two steps of the grid.
  Finding or_target(const Finding& found) {
    if (!terms_.target || (found.passes && found.order.load >= *terms_.target)) {
      return found;
    }
    const Finding at_target = finding_at(settled_at_target(found.order), found.limit);
    return at_target.passes ? at_target : found;
  }

  const SearchTerms& terms_;
  const RunTrial& run_;
  std::map<TrialOrder, Trial> trials_;
};

}  // namespace

Finding find_highest_load(const SearchTerms& terms, const RunTrial& run) {
  return LoadFinder(terms, run).find();
}

}  // namespace orrery
