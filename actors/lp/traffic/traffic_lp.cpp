#include "lp/traffic/traffic_lp.hpp"

#include "lp/roles.hpp"

namespace orrery {
namespace {

// In this order, a request that times out has left the router when the next one gets there.
constexpr TimerId clients_timer = 0;
constexpr TimerId arrival_timer = 1;

}  // namespace

TrafficLp::TrafficLp(Traffic traffic)
    : traffic_(std::move(traffic)), clients_(clients_timer, traffic_.waits_for_replies()) {}

void TrafficLp::start(Context& context) {
  clients_.start(context);
  for (std::size_t index = 0; index < traffic_.sources.size(); ++index) {
    sources_.emplace_back(traffic_, index, context.random());
  }
  send_what_is_due(context);
}

void TrafficLp::on_message(const Message& message, Context& context) {
  if (const auto owner = clients_.on_reply(std::get<Reply>(message.payload), context)) {
    sources_[owner->source].on_ended(owner->ticket, context.now());
    send_what_is_due(context);
  }
}

void TrafficLp::on_timer(TimerId /*timer*/, Context& context) {
  while (const auto owner = clients_.on_timer(context)) {
    sources_[owner->source].on_ended(owner->ticket, context.now());
  }
  send_what_is_due(context);
}

Inspection TrafficLp::inspect(Time settled_until) {
  const Time due = next_due(settled_until);
  return {
      Node::map({{"sent", clients_.sent()},
                 {"in_flight", traffic_.waits_for_replies() ? Node(clients_.in_flight()) : Node()},
                 {"next_due_s", due.is_finite() ? Node(due.seconds()) : Node()}})};
}

Report TrafficLp::finish() {
  TrafficReport report{clients_.sent(), std::vector<std::int64_t>(traffic_.classes.size())};
  for (std::size_t index = 0; index < sources_.size() && !has_sent_all(); ++index) {
    sources_[index].count_never_sent(report.never_sent);
  }
  return report;
}

void TrafficLp::send_what_is_due(Context& context) {
  const Time now = context.now();
  const std::int64_t sent_before = clients_.sent();
  Time due_at;
  // The sources take turns, so that none is favoured within an instant.
  while (due_at <= now) {
    for (std::uint32_t index = 0; index < sources_.size() && !has_sent_all(); ++index) {
      if (auto due = sources_[index].take_due(now)) {
        const Clients::Owner owner{index, due->request.id};
        if (due->replica != nullptr) {
          due->request.replica = lp_named(*due->replica, index, context.network());
        }
        clients_.send(std::move(due->request), due->patience, owner, context);
      }
    }
    if (clients_.sent() - sent_before > max_requests_at_once) {
      throw InputError({too_many_at_once()});
    }
    due_at = next_due(now);
  }
  context.set_timer(arrival_timer, due_at, Urgency::essential);
}

LpId TrafficLp::lp_named(const TraceName& name, std::size_t source, const Network& network) {
  for (auto lp = static_cast<LpId>(first_pool_class + replicas_.size()); lp < network.lp_count();
       ++lp) {
    replicas_[network.name(lp)] = lp;
  }
  const auto found = replicas_.find(name.text);
  if (found == replicas_.end()) {
    throw InputError({traffic_.sources[source].settings.trace.value().path, name.line},
                     "the topology has no replica " + in_quotes(name.text),
                     "To let the router choose, put replica: none in traffic.columns.");
  }
  return found->second;
}

Time TrafficLp::next_due(Time now) const {
  Time due = Time::infinity();
  for (const SourcePlayer& source : sources_) {
    due = std::min(due, source.next_due(now));
  }
  return has_sent_all() ? Time::infinity() : due;
}

}  // namespace orrery
