#include "lp/traffic/clients.hpp"

#include <cmath>
#include <utility>

#include "lp/roles.hpp"

namespace orrery {

void Clients::start(Context& context) {
  router_ = context.link_to(router_lp, channel_kind::request).value();
}

std::uint64_t Clients::send(Request&& request, const ClientPatience& patience, Owner owner,
                            Context& context) {
  const std::uint64_t id = request.id = sent_++;
  request.sent_at = context.now();
  if (hears_replies_) {
    send_attempt(std::move(request), awaited_[id] = {owner, patience}, context);
  } else {
    context.send(router_, std::move(request));
  }
  return id;
}

void Clients::send_attempt(Request&& request, AwaitedRequest& awaited, Context& context) {
  request.retry_wait = context.now() - request.sent_at;
  request.has_retries_left = request.client_retries < awaited.patience.retries;
  if (request.has_retries_left) {
    awaited.next_attempt = std::make_unique<Request>(request);
    ++awaited.next_attempt->client_retries;
  }
  awaited.attempt = request.client_attempt_id();
  set_alarm(request.id, awaited, context.now() + awaited.patience.timeout, context);
  context.send(router_, std::move(request));
}

std::optional<Clients::Owner> Clients::on_reply(const Reply& reply, Context& context) {
  const auto awaited = awaited_.find(request_id_of(reply.attempt));
  if (awaited == awaited_.end() || awaited->second.attempt != reply.attempt) {
    return std::nullopt;  // It had been given up.
  }
  return end_attempt(awaited->first, reply.outcome, context);
}

std::optional<Clients::Owner> Clients::on_timer(Context& context) {
  while (!alarms_.empty() && alarms_.begin()->first <= context.now()) {
    const std::uint64_t id = alarms_.begin()->second;
    if (AwaitedRequest& awaited = awaited_.at(id); !awaited.attempt) {
      const std::unique_ptr<Request> request = std::move(awaited.next_attempt);
      send_attempt(std::move(*request), awaited, context);
    } else if (const std::optional<Owner> owner = hang_up(id, context)) {
      return owner;
    }
  }
  return std::nullopt;
}

std::optional<Clients::Owner> Clients::hang_up(std::uint64_t id, Context& context) {
  const auto awaited = awaited_.find(id);
  if (awaited == awaited_.end() || !awaited->second.attempt) {
    return std::nullopt;
  }
  const Abort abort{*awaited->second.attempt};
  context.send(router_, abort);
  context.send(context.link_to(results_lp, channel_kind::abort).value(), abort);
  return end_attempt(id, Outcome::timed_out, context);
}

std::optional<Clients::Owner> Clients::end_attempt(std::uint64_t id, Outcome outcome,
                                                   Context& context) {
  AwaitedRequest& awaited = awaited_.at(id);
  if (awaited.next_attempt && is_worth_retrying(outcome)) {
    const Time pause = Time::from_seconds(std::ldexp(awaited.patience.retry_backoff.seconds(),
                                                     awaited.next_attempt->client_retries - 1));
    awaited.attempt.reset();
    set_alarm(id, awaited, after(context.now(), pause), context);
    return std::nullopt;
  }
  set_alarm(id, awaited, Time::infinity(), context);
  const Owner owner = awaited.owner;
  awaited_.erase(id);
  return owner;
}

void Clients::set_alarm(std::uint64_t id, AwaitedRequest& awaited, Time at, Context& context) {
  if (!at.is_finite() && !awaited.alarm.is_finite()) {
    return;
  }
  alarms_.erase({std::exchange(awaited.alarm, at), id});
  if (at.is_finite()) {
    alarms_.emplace(at, id);
  }
  context.set_timer(timer_, alarms_.empty() ? Time::infinity() : alarms_.begin()->first,
                    Urgency::essential);
}

}  // namespace orrery
