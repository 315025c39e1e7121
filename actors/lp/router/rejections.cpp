#include "lp/router/rejections.hpp"

#include <limits>

#include "lp/roles.hpp"

namespace orrery {

void Rejections::reject(const RequestProgress& ending, LpId replica, const RejectionRule& rule,
                        Context& context) {
  const Time reached_at = context.now() + rule.relay;
  const auto tell = [&](LpId receiver, const Payload& payload) {
    if (std::optional<Link> link = context.link_to(receiver, channel_kind::denial)) {
      link->in_place_of = replica;
      context.send_at(reached_at + rule.relay, *link, payload, Urgency::essential);
    }
  };
  tell(results_lp, ending);
  tell(traffic_lp, Reply{ending.request.client_attempt_id(), ending.outcome});
  if (rule.signal_delay) {
    departures_.emplace(Turn{reached_at + *rule.signal_delay, context.network().rank(replica)},
                        Departure{replica, {.count = 1, .rank = ending.request.rank.value_or(0)}});
    await_departure(context);
  }
}

std::optional<Rejections::Departure> Rejections::take_departure(std::optional<LpId> sender,
                                                                const Context& context) {
  if (departures_.empty()) {
    return std::nullopt;
  }
  const Turn last{context.now(), sender ? context.network().rank(*sender)
                                        : std::numeric_limits<std::uint32_t>::max()};
  if (departures_.begin()->first > last) {
    return std::nullopt;
  }
  return departures_.extract(departures_.begin()).mapped();
}

void Rejections::await_departure(Context& context) const {
  context.set_timer(timer_,
                    departures_.empty() ? Time::infinity() : departures_.begin()->first.first,
                    Urgency::essential);
}

}  // namespace orrery
