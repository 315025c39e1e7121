#pragma once

#include <map>

#include "lp/router/lifecycle.hpp"
#include "lp/runtime/lp.hpp"

namespace orrery {

/// A replica rejects a request at once, and so cannot if it gets its requests late. The router then
/// does that in its place, with the times and in the order that the replica's messages would have.
class Rejections {
 public:
  /// What the router would hear from a replica.
  struct Departure {
    LpId replica = 0;
    Departures departures;
  };

  explicit Rejections(TimerId timer) : timer_(timer) {}

  /// Takes a request that is about to be sent, and returns true, if the replica would reject it.
  bool take(const Request& request, LpId replica, const RejectionRule& rule, Context& context) {
    const std::optional<Outcome> outcome = rule.outcome_of(request);
    if (outcome) {
      add({request, *outcome}, replica, rule, context);
    }
    return outcome.has_value();
  }
  /// Tells the results of those that have reached their replicas.
  void send_endings(Context& context);
  /// Takes the first departure that comes before a message of this instant from `sender`, or with
  /// none, before the end of the instant.
  std::optional<Departure> take_departure(std::optional<LpId> sender, const Context& context);

 private:
  /// A time, and a replica's place in the order of names.
  using Turn = std::pair<Time, std::uint32_t>;
  struct Ending {
    RequestProgress progress;
    Time relay;
  };

  void add(RequestProgress ending, LpId replica, const RejectionRule& rule, Context& context);
  void await(Context& context) const;

  TimerId timer_;
  std::multimap<Turn, Ending> endings_;
  std::multimap<Turn, Departure> departures_;
};

}  // namespace orrery
