#include "sdk/own_lp.hpp"

#include <fmt/core.h>

#include <cmath>

#include "lp/roles.hpp"
#include "sdk/user_code.hpp"

namespace orrery {
namespace {

/// Beyond this, an LP is taken to be in a loop that would hold the clock for ever.
constexpr std::int64_t most_timers_for_now = 1'000'000;

std::string signed_seconds(sdk::Time time) {
  return fmt::format("{:.9f} s", std::chrono::duration<double>(time).count());
}

}  // namespace

OwnLp::OwnLp(const sdk::LpKind& kind, std::uint32_t member,
             std::function<void(const Problems&)> fault)
    : kind_(kind), member_(member), fault_(std::move(fault)) {
  const auto maker = [&] { return fmt::format("the maker of {}-{}", kind.name, member); };
  lp_ = call_user(maker, [&] { return kind.make(member); });
  if (!lp_) {
    throw user_fault(maker(), "returned no LP");
  }
}

void OwnLp::start(orrery::Context& context) {
  if (kind_.serves_requests) {
    ReplicaLp::start(context);
  }
  if (kind_.peer_lookahead) {
    peers_ = context.link_to(context.self(), channel_kind::peer).value().channel;
  }
  handle(context, [&] { lp_->start(*this); });
}

void OwnLp::note(Footprint& footprint) const {
  footprint.add(*this);
  footprint.add(*lp_);
  queues_[essential_queue].note(footprint);
}

void OwnLp::on_message(const Message& message, orrery::Context& context) {
  const auto* data = std::get_if<PeerData>(&message.payload);
  if (data == nullptr) {
    return ReplicaLp::on_message(message, context);
  }
  const LpId first = context.self() - member_;
  handle(context, [&] { lp_->on_data(message.stamp.sender - first, *data, *this); });
}

void OwnLp::on_request(const Request& request, orrery::Context& context) {
  if (request.input_tokens == 0 || request.output_tokens == 0) {
    const RequestProgress ending{request, Outcome::no_tokens};
    return end_requests({&ending, 1}, context);
  }
  held_[request.client_attempt_id()] = {request, context.now()};
  handle(context, [&] { lp_->on_request(public_view(request), *this); });
}

std::optional<RequestProgress> OwnLp::give_up(AttemptId attempt, orrery::Context& /*context*/) {
  const auto held = held_.extract(client_attempt_of(attempt));
  if (!held) {
    return std::nullopt;
  }
  aborted_.insert(held.key());
  return RequestProgress{held.mapped().request};
}

void OwnLp::on_timer(TimerId queue, orrery::Context& context) {
  const sdk::TimerId timer = queues_[queue].take();
  handle(context, [&] { lp_->on_timer(timer, *this); });
}

bool OwnLp::is_settled() const {
  // A peer may yet send to it, an essential timer is promised to fire, and a handler may set one.
  return !kind_.peer_lookahead && queues_[essential_queue].empty() && context_ == nullptr;
}

Inspection OwnLp::inspect(Time /*settled_until*/) {
  Node values = Node::map();
  call([&] {
    for (const auto& [name, value] : lp_->inspect()) {
      values.append(std::isfinite(value) ? Node(value) : Node(), name);
    }
  });
  return {Node::map({{"outstanding", outstanding()}, {"values", values}})};
}

void OwnLp::cancel_timer(sdk::TimerId timer) {
  for (TimerQueue& queue : queues_) {
    queue.cancel(timer);
  }
}

void OwnLp::put(TimerId queue, sdk::TimerId timer, sdk::Time at) {
  if (at < now() || at.count() > max_simulated_time.ns()) {
    refuse(fmt::format("set a timer for {}, which is {}", signed_seconds(at),
                       at < now() ? "in the past" : "beyond 10 years"));
  }
  if (at == now() && ++timers_set_for_now_ > most_timers_for_now + std::ssize(held_)) {
    refuse("keeps setting timers for the present, so that time cannot pass");
  }
  queues_[queue == essential_queue ? daemon_queue : essential_queue].cancel(timer);
  queues_[queue].set(timer, Time::from_ns(at.count()));
}

void OwnLp::post(std::uint32_t member, const sdk::Data& data, sdk::Time delay, Urgency urgency) {
  if (!kind_.peer_lookahead) {
    refuse("sent data, but its kind has no peer_lookahead");
  }
  if (member >= kind_.count || member == member_) {
    refuse(fmt::format("sent data to member {}, which is not one of its peers", member));
  }
  if (delay < *kind_.peer_lookahead || delay.count() > max_simulated_time.ns()) {
    refuse(
        fmt::format("sent data with a delay of {}, which is not from its peer_lookahead of {} "
                    "to 10 years",
                    signed_seconds(delay), signed_seconds(*kind_.peer_lookahead)));
  }
  const LpId receiver = context_->self() - member_ + member;
  context_->send_at(now_ + Time::from_ns(delay.count()), {peers_, receiver}, data, urgency);
}

void OwnLp::complete(std::uint64_t request_id, sdk::Time first_token_at) {
  if (aborted_.erase(request_id) > 0) {
    return;
  }
  const auto held = held_.extract(request_id);
  if (!held) {
    refuse(fmt::format("completed request {}, which it never received or has already completed",
                       request_id));
  }
  const sdk::Time arrived_at(held.mapped().arrived_at.ns());
  if (first_token_at < arrived_at || first_token_at > now()) {
    refuse(fmt::format(
        "gave request {} a first token at {}, {}", request_id, signed_seconds(first_token_at),
        first_token_at > now() ? "after its last"
                               : "before it arrived at " + signed_seconds(arrived_at)));
  }
  const RequestProgress ending{.request = held.mapped().request,
                               .first_token_at = Time::from_ns(first_token_at.count())};
  end_requests({&ending, 1}, *context_);
}

template <class Handler>
void OwnLp::handle(orrery::Context& context, const Handler& handler) {
  timers_set_for_now_ = context.now() == now_ ? timers_set_for_now_ : 0;
  now_ = context.now();
  context_ = &context;
  call(handler);
  context_ = nullptr;
  for (const TimerId queue : {essential_queue, daemon_queue}) {
    context.set_timer(queue, queues_[queue].earliest(),
                      queue == essential_queue ? Urgency::essential : Urgency::daemon);
  }
  end_if_drained(context);
}

template <class Code>
void OwnLp::call(const Code& user_code) {
  try {
    call_user([&] { return culprit(); }, user_code);
  } catch (const InputError& error) {
    misuse_ = misuse_.empty() ? error.problems() : misuse_;
  }
  if (!misuse_.empty()) {
    fault_(misuse_);
    throw InputError(misuse_);
  }
}

std::string OwnLp::culprit() const {
  return fmt::format("{}-{}, at {} s,", kind_.name, member_, seconds_text(now_));
}

void OwnLp::refuse(const std::string& deed) {
  if (misuse_.empty()) {
    misuse_ = user_fault(culprit(), deed).problems();
  }
  throw InputError(misuse_);
}

}  // namespace orrery
