#include "lp/router/router_lp.hpp"

#include <utility>

#include "lp/roles.hpp"

namespace orrery {
namespace {

/// It fires after the instant's messages, so that what was held goes to all who then serve.
constexpr TimerId release_timer = 0;
constexpr TimerId fleet_timer = 1;

}  // namespace

void RouterLp::start(Context& context) {
  fleet_.start(context);
  await_fleet(context);
}

void RouterLp::on_message(const Message& message, Context& context) {
  if (const auto* departures = std::get_if<Departures>(&message.payload)) {
    return fleet_.on_departures(message.stamp.sender, *departures, context.now());
  }
  if (const auto* notice = std::get_if<Notice>(&message.payload)) {
    fleet_.on_notice(*notice, message.stamp, context);
  } else if (message.stamp.sender != traffic_lp &&
             std::holds_alternative<Request>(message.payload)) {
    ++retries_;
    ++std::get<Request>(fleet_.dispatcher(false).held.emplace_back(message.payload)).retries;
  } else {
    return route(message.payload, context);
  }
  context.set_timer(release_timer, context.now(), Urgency::essential);
}

void RouterLp::on_timer(TimerId /*timer*/, Context& context) {
  fleet_.advance(context);
  for (const bool only_decodes : {false, true}) {
    for (const Payload& payload : std::exchange(fleet_.dispatcher(only_decodes).held, {})) {
      route(payload, context);
    }
  }
  await_fleet(context);
}

void RouterLp::route(const Payload& payload, Context& context) {
  const bool is_handoff = std::holds_alternative<Handoff>(payload);
  std::vector<Payload>& held = fleet_.dispatcher(is_handoff).held;
  if (held.empty() && fleet_.send(payload, context)) {
    routed_ += is_handoff ? 0 : 1;
    return;
  }
  held.push_back(payload);
  await_fleet(context);
}

void RouterLp::await_fleet(Context& context) {
  // Only a request that waits for a replica keeps the run going until there is one.
  context.set_timer(fleet_timer, fleet_.next_event(),
                    held_count() > 0 ? Urgency::essential : Urgency::daemon);
}

std::size_t RouterLp::held_count() {
  return fleet_.dispatcher(false).held.size() + fleet_.dispatcher(true).held.size();
}

Inspection RouterLp::inspect(Time /*settled_until*/) {
  return {Node::map({{"replicas", fleet_.serving()}, {"routed", routed_}, {"held", held_count()}})};
}

}  // namespace orrery
