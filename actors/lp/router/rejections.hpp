#pragma once

#include <map>

#include "lp/router/lifecycle.hpp"
#include "lp/runtime/lp.hpp"

namespace orrery {

/// A replica rejects a request at once, which it cannot do if it gets its requests late. The router
/// then does so in its place, with the times and the order that the replica's messages would have.
class Rejections {
 public:
  /// What the router would hear from a replica.
  struct Departure {
    LpId replica = 0;
    Departures departures;
  };

  /// The timer fires when a departure is due.
  explicit Rejections(TimerId timer) : timer_(timer) {}

  /// Rejects a request that the router would now have sent to `replica`.
  void reject(const RequestProgress& ending, LpId replica, const RejectionRule& rule,
              Context& context);
  /// Takes the first departure that comes before this instant's message from `sender`. With no
  /// sender, that is any that is due.
  std::optional<Departure> take_departure(std::optional<LpId> sender, const Context& context);
  void await_departure(Context& context) const;

 private:
  /// A time, and a replica's place in the order of names.
  using Turn = std::pair<Time, std::uint32_t>;

  TimerId timer_;
  std::multimap<Turn, Departure> departures_;
};

}  // namespace orrery
