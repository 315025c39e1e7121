#include "lp/router/router_lp.hpp"

#include <limits>
#include <utility>

#include "lp/roles.hpp"

namespace orrery {
namespace {

/// It fires after the instant's messages, so that what was held goes to all who then serve.
constexpr TimerId release_timer = 0;
constexpr TimerId fleet_timer = 1;

}  // namespace

void RouterLp::start(Context& context) {
  results_ = context.link_to(results_lp, channel_kind::ending);
  fleet_.start(context);
  await_fleet(context);
}

void RouterLp::on_message(const Message& message, Context& context) {
  fleet_.hear_of_rejections(message.stamp.sender, context);
  const Payload& payload = message.payload;
  if (const auto* departures = std::get_if<Departures>(&payload)) {
    fleet_.on_departures(message.stamp.sender, *departures, context.now());
  } else if (const auto* notice = std::get_if<Notice>(&payload)) {
    on_notice(*notice, message.stamp, context);
  } else if (const auto* reply = std::get_if<Reply>(&payload)) {
    outstanding_.erase(reply->attempt);
  } else if (const auto* given_up = std::get_if<Abort>(&payload)) {
    abort(given_up->attempt, context);
  } else if (message.stamp.sender == traffic_lp) {
    admit(payload, context);
  } else {
    take_back(payload, context);
  }
}

void RouterLp::on_timer(TimerId timer, Context& context) {
  if (timer == Fleet::rejection_timer) {
    return fleet_.on_rejection_timer(context);
  }
  fleet_.advance(context);
  for (auto next = held_.begin(); next != held_.end();) {
    const PlaceInLine last{next->first.is_handoff, next->first.model,
                           std::numeric_limits<std::uint64_t>::max()};
    next = send(next->second, context) ? held_.erase(next) : held_.upper_bound(last);
  }
  await_fleet(context);
}

void RouterLp::admit(const Payload& request, Context& context) {
  if (std::ssize(outstanding_) == max_outstanding_) {
    end(request, Outcome::rejected, context);
  } else if (!std::get<Request>(request).replica) {
    route(request, context);
  } else if (!send(request, context)) {
    end(request, Outcome::replica_lost, context);
  }
}

void RouterLp::take_back(const Payload& payload, Context& context) {
  if (results_ && !outstanding_.contains(request_in(payload)->client_attempt_id())) {
    // Its abort went to the replica while it was on its way here.
    return end(payload, Outcome::timed_out, context);
  }
  if (std::holds_alternative<Handoff>(payload)) {
    return route(payload, context);
  }
  Request again = std::get<Request>(payload);
  ++again.retries;
  hold(std::move(again));
  context.set_timer(release_timer, context.now(), Urgency::essential);
}

void RouterLp::abort(AttemptId attempt, Context& context) {
  const auto found = extract(outstanding_, attempt);
  if (!found) {
    return;  // It has ended.
  }
  if (const auto* place = std::get_if<PlaceInLine>(&*found)) {
    end(held_.extract(*place).mapped(), Outcome::timed_out, context);
    await_fleet(context);
  } else if (const auto& sent = std::get<AtReplica>(*found);
             !dismissed_.contains(sent.link.receiver)) {
    context.send(sent.link, Abort{sent.attempt});
  }
}

void RouterLp::on_notice(Notice notice, const Stamp& stamp, Context& context) {
  fleet_.on_notice(notice, stamp, context);
  if (notice == Notice::drained && results_) {
    dismissed_.insert(stamp.sender);
    context.send(context.link_to(stamp.sender, channel_kind::request).value(), Notice::dismissed);
  }
  context.set_timer(release_timer, context.now(), Urgency::essential);
}

void RouterLp::route(const Payload& payload, Context& context) {
  const PlaceInLine head{std::holds_alternative<Handoff>(payload), request_in(payload)->model};
  const auto first = held_.lower_bound(head);
  const bool has_line = first != held_.end() && first->first.is_handoff == head.is_handoff &&
                        first->first.model == head.model;
  if (has_line || !send(payload, context)) {
    hold(payload);
    await_fleet(context);
  }
}

bool RouterLp::send(const Payload& payload, Context& context) {
  const Link* const link = fleet_.send(payload, context);
  if (link != nullptr && results_) {
    const Request& request = *request_in(payload);
    outstanding_.insert_or_assign(request.client_attempt_id(),
                                  AtReplica{*link, request.attempt_id()});
  }
  routed_ += link != nullptr && std::holds_alternative<Request>(payload) ? 1 : 0;
  return link != nullptr;
}

void RouterLp::hold(Payload payload) {
  const Request& request = *request_in(payload);
  const PlaceInLine place{std::holds_alternative<Handoff>(payload), request.model, arrivals_++};
  if (results_) {
    outstanding_.insert_or_assign(request.client_attempt_id(), place);
  }
  held_.emplace(place, std::move(payload));
}

void RouterLp::end(const Payload& payload, Outcome outcome, Context& context) {
  const auto* handoff = std::get_if<Handoff>(&payload);
  RequestProgress ending =
      handoff != nullptr ? handoff->so_far : RequestProgress{*request_in(payload)};
  ending.outcome = outcome;
  if (handoff != nullptr) {
    ending.prefilled_tokens = static_cast<std::int32_t>(ending.request.input_tokens);
    ending.generated_tokens = 1;
    // No decode replica will say so.
    context.send(context.link_to(handoff->prefill_replica, channel_kind::request).value(),
                 Transfer{Transfer::Phase::over, ending.request.attempt_id()});
  }
  context.send(results_.value(), ending);
  if (const auto clients = context.link_to(traffic_lp, channel_kind::reply)) {
    context.send(*clients, Reply{ending.request.client_attempt_id(), outcome});
  }
}

void RouterLp::await_fleet(Context& context) {
  for (const Readiness& change : fleet_.take_changes()) {
    if (const auto endpoint = context.link_to(traffic_lp, channel_kind::output)) {
      context.send(*endpoint, change, Urgency::daemon);
    }
  }
  // Only a request that waits for a replica keeps the run going until there is one.
  context.set_timer(fleet_timer, fleet_.next_event(),
                    held_.empty() ? Urgency::daemon : Urgency::essential);
}

Inspection RouterLp::inspect(Time /*settled_until*/) {
  Node state =
      Node::map({{"replicas", fleet_.serving()}, {"routed", routed_}, {"held", held_.size()}});
  if (const Node values = fleet_.inspect_policies(); !values.is_null()) {
    state.set("values", values);
  }
  return {results_ ? state.set("outstanding", outstanding_.size()) : state};
}

}  // namespace orrery
