#include "lp/router/rejections.hpp"

#include <limits>

#include "lp/roles.hpp"

namespace orrery {

void Rejections::add(RequestProgress ending, LpId replica, const RejectionRule& rule,
                     Context& context) {
  const Time reached_at = context.now() + rule.relay;
  const std::uint32_t place = context.network().rank(replica);
  departures_.emplace(Turn{reached_at + rule.signal_delay, place},
                      Departure{replica, {.count = 1, .rank = ending.request.rank.value_or(0)}});
  ending.request.replica = replica;
  endings_.emplace(Turn{reached_at, place}, Ending{std::move(ending), rule.relay});
  await(context);
}

void Rejections::send_endings(Context& context) {
  const Link results = context.link_to(results_lp, channel_kind::rejection).value();
  for (auto next = endings_.begin(); next != endings_.end() && next->first.first <= context.now();
       next = endings_.erase(next)) {
    context.send_at(context.now() + next->second.relay, results, next->second.progress,
                    Urgency::essential);
  }
  await(context);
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

void Rejections::await(Context& context) const {
  const auto first_of = [](const auto& turns) {
    return turns.empty() ? Time::infinity() : turns.begin()->first.first;
  };
  context.set_timer(timer_, std::min(first_of(endings_), first_of(departures_)),
                    Urgency::essential);
}

}  // namespace orrery
