#include "sdk/own_lp.hpp"

#include <fmt/core.h>

#include "lp/roles.hpp"
#include "sdk/user_code.hpp"

namespace orrery {
namespace {

/// Beyond this, an LP is taken to be in a loop that would hold the clock for ever.
constexpr std::int64_t most_timers_for_now = 1'000'000;

}  // namespace

OwnLp::OwnLp(std::shared_ptr<const Pool> pool, std::uint32_t member)
    : pool_(std::move(pool)), member_(member) {
  make_lp();
  if (pool_->kind.serves_requests || pool_->kind.uses_gpus) {
    report_ = std::make_unique<EngineReport>();
  }
}

void OwnLp::make_lp() {
  const auto maker = [&] { return fmt::format("the maker of {}-{}", pool_->name, member_); };
  lp_ = call_user(maker, [&] { return pool_->kind.make(member_); });
  if (!lp_) {
    throw user_fault(maker(), "returned no LP");
  }
}

void OwnLp::start(orrery::Context& context) {
  members_ = static_cast<std::uint32_t>(context.own_class().members.size());
  if (pool_->kind.serves_requests) {
    ReplicaLp::start(context);
  }
  if (pool_->kind.peer_lookahead) {
    peers_ = context.link_to(context.self(), channel_kind::peer).value().channel;
  }
  handle(context, [&] { lp_->start(*this); });
  rest(context);
}

void OwnLp::note(Footprint& footprint) const {
  footprint.add(*this);
  footprint.add(*lp_);
  queues_[essential_queue].note(footprint);
}

void OwnLp::on_message(const Message& message, orrery::Context& context) {
  if (const auto* data = std::get_if<PeerData>(&message.payload)) {
    const LpId first = context.self() - member_;
    handle(context, [&] { lp_->on_data(message.stamp.sender - first, *data, *this); });
  } else {
    message_at_ = message.stamp.arrival;
    ReplicaLp::on_message(message, context);
  }
  rest(context);
}

void OwnLp::on_timer(TimerId queue, orrery::Context& context) {
  const sdk::TimerId timer = queues_[queue].take();
  handle(context, [&] { lp_->on_timer(timer, *this); });
  rest(context);
}

bool OwnLp::is_settled() const {
  // A peer may yet send to it, an essential timer is promised to fire, and a handler may set one.
  return !pool_->kind.peer_lookahead && queues_[essential_queue].empty() && context_ == nullptr;
}

Inspection OwnLp::inspect(Time /*settled_until*/) {
  Node values;
  call([&] { values = node_of_values(lp_->inspect()); });
  return {Node::map({{"outstanding", outstanding()}, {"values", values}}),
          report_ ? report_->cost : CostTally()};
}

Report OwnLp::finish() {
  return report_ ? Report(*report_) : Report();
}

void OwnLp::cancel_timer(sdk::TimerId timer) {
  for (TimerQueue& queue : queues_) {
    queue.cancel(timer);
  }
}

Time OwnLp::checked_time(sdk::Time time, std::string_view deed) {
  if (time < now() || time > public_view(max_simulated_time)) {
    refuse(fmt::format("{} {}, which is {}", deed, signed_seconds(time),
                       time < now() ? "in the past" : "beyond 10 years"));
  }
  return Time::from_ns(time.count());
}

void OwnLp::put(TimerId queue, sdk::TimerId timer, sdk::Time at) {
  const Time due = checked_time(at, "set a timer for");
  if (due == now_ && ++timers_set_for_now_ > most_timers_for_now + std::ssize(held_)) {
    refuse("keeps setting timers for the present, so that time cannot pass");
  }
  queues_[queue == essential_queue ? daemon_queue : essential_queue].cancel(timer);
  queues_[queue].set(timer, due);
}

void OwnLp::be_busy_until(sdk::Time time) {
  busy_until_ = std::max(busy_until_, checked_time(time, "asked to be busy until"));
  context_->be_busy_until(busy_until_);
}

void OwnLp::post(std::uint32_t member, const sdk::Data& data, sdk::Time delay, Urgency urgency) {
  const std::optional<sdk::Time>& lookahead = pool_->kind.peer_lookahead;
  if (!lookahead) {
    refuse("sent data, but its kind has no peer_lookahead");
  }
  if (member >= members_ || member == member_) {
    refuse(fmt::format("sent data to member {}, which is not one of its peers", member));
  }
  if (delay < *lookahead || delay > public_view(max_simulated_time)) {
    refuse(
        fmt::format("sent data with a delay of {}, which is not from its peer_lookahead of {} "
                    "to 10 years",
                    signed_seconds(delay), signed_seconds(*lookahead)));
  }
  const LpId receiver = context_->self() - member_ + member;
  context_->send_at(now_ + Time::from_ns(delay.count()), {peers_, receiver}, data, urgency);
}

void OwnLp::handle(orrery::Context& context, const std::function<void()>& handler) {
  timers_set_for_now_ = context.now() == now_ ? timers_set_for_now_ : 0;
  now_ = context.now();
  context_ = &context;
  call(handler);
  context_ = nullptr;
  for (const TimerId queue : {essential_queue, daemon_queue}) {
    // A timer is late if it fell due while the LP was busy.
    context.set_timer(queue, std::max(now_, queues_[queue].earliest()),
                      queue == essential_queue ? Urgency::essential : Urgency::daemon);
  }
}

void OwnLp::rest(orrery::Context& context) {
  report_load(context);
  end_if_drained(context);
}

void OwnLp::call(const std::function<void()>& user_code) {
  try {
    call_user([&] { return culprit(); }, user_code);
  } catch (const InputError& error) {
    // An exception that quotes the broken rule says more, such as the line that broke it.
    const bool says_more =
        misuse_.empty() ||
        std::string_view(error.what()).find(misuse_[0].cause) != std::string_view::npos;
    misuse_ = says_more ? error.problems() : misuse_;
  }
  throw_if_any(misuse_);
}

std::string OwnLp::culprit() const {
  return fmt::format("{}-{}, at {} s,", pool_->name, member_, seconds_text(now_));
}

void OwnLp::refuse(const std::string& deed) {
  if (misuse_.empty()) {
    misuse_ = user_fault(culprit(), deed).problems();
  }
  throw InputError(misuse_);
}

}  // namespace orrery
