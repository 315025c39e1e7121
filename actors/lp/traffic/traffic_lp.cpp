#include "lp/traffic/traffic_lp.hpp"

#include "lp/roles.hpp"
#include "lp/traffic/open_traffic.hpp"

namespace orrery {

void TrafficLp::start(Context& context) {
  router_ = context.link_to(router_lp, channel_kind::request).value();
  if (settings_.has_conversations()) {
    player_.emplace(open_conversations(settings_, context.random()), settings_.concurrency,
                    settings_.duration.value_or(Time::infinity()), can_hold_back_);
  } else {
    workload_ = open_workload(settings_, context.random());
    next_ = workload_->next();
  }
  send_what_is_due(context);
}

void TrafficLp::on_message(const Message& message, Context& context) {
  --in_flight_;
  if (player_) {
    player_->on_ended(std::get<Reply>(message.payload).attempt, context.now());
  }
  send_what_is_due(context);
}

void TrafficLp::on_timer(TimerId /*timer*/, Context& context) {
  send_what_is_due(context);
}

Inspection TrafficLp::inspect(Time /*settled_until*/) {
  const Time next_due = player_ ? player_->next_due() : next_ ? next_->at : Time::infinity();
  return {Node::map({{"sent", sent_},
                     {"in_flight", settings_.waits_for_replies() ? Node(in_flight_) : Node()},
                     {"next_due_s", next_due.is_finite() ? Node(next_due.seconds()) : Node()}})};
}

Report TrafficLp::finish() {
  TrafficReport report{sent_};
  if (can_hold_back_ && settings_.duration && player_) {
    report.never_sent = player_->count_never_started(max_requests_at_once);
  } else if (can_hold_back_ && settings_.duration) {
    for (; next_ && report.never_sent < max_requests_at_once; next_ = workload_->next()) {
      ++report.never_sent;
    }
  }
  return report;
}

void TrafficLp::send_what_is_due(Context& context) {
  if (player_) {
    return send_turns_due(*player_, context);
  }
  const Time now = context.now();
  const Time last_chance = settings_.duration.value_or(Time::infinity());
  for (const std::int64_t sent_before = sent_; next_; next_ = workload_->next()) {
    if (std::max(now, next_->at) > last_chance || in_flight_ == settings_.concurrency) {
      return;
    }
    if (next_->at > now) {
      return context.set_timer(0, next_->at, Urgency::essential);
    }
    send({.id = static_cast<std::uint64_t>(sent_),
          .sent_at = now,
          .input_tokens = next_->input_tokens,
          .output_tokens = next_->output_tokens,
          .content = std::move(next_->content),
          .cap_wait = can_hold_back_ ? now - next_->at : Time()},
         sent_before, context);
  }
}

void TrafficLp::send_turns_due(ConversationPlayer& player, Context& context) {
  const std::int64_t sent_before = sent_;
  while (auto request = player.take_due(context.now())) {
    send(std::move(*request), sent_before, context);
  }
  context.set_timer(0, player.next_due(), Urgency::essential);
}

void TrafficLp::send(Request request, std::int64_t sent_before, Context& context) {
  if (sent_ - sent_before == max_requests_at_once) {
    throw InputError({too_many_at_once()});
  }
  context.send(router_, std::move(request));
  ++sent_;
  ++in_flight_;
}

}  // namespace orrery
