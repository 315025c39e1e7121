#include "lp/router/fleet.hpp"

#include <algorithm>
#include <span>

#include "lp/roles.hpp"

namespace orrery {
namespace {

Payload with_rank(Payload payload, std::optional<std::uint16_t> rank) {
  auto* handoff = std::get_if<Handoff>(&payload);
  (handoff != nullptr ? handoff->so_far.request : std::get<Request>(payload)).rank = rank;
  return payload;
}

}  // namespace

Fleet::Fleet(const std::function<std::unique_ptr<RouterPolicy>()>& make_policy,
             std::shared_ptr<const PoolProfiles> profiles, std::vector<std::size_t> models)
    : models_(std::move(models)), profiles_(std::move(profiles)) {
  std::size_t last_model = std::ranges::max(models_);
  for (const auto& pool : *profiles_) {
    last_model = std::max(last_model, pool.second.model);
  }
  while (sides_.size() < 2 * (last_model + 1)) {
    sides_.push_back({Dispatcher(make_policy())});
  }
}

void Fleet::start(Context& context) {
  for (Side& each : sides_) {
    each.dispatcher.seed(context.random());
  }
  const Network& network = context.network();
  for (const ChannelId id : network.outlets(network.class_of(context.self()))) {
    const Channel& channel = network.channels()[id];
    const LpClass& pool = network.classes()[channel.to];
    if (channel.kind == channel_kind::request && !pool.joins_at) {
      for (LpId member = 0; member < pool.members.size(); ++member) {
        enrol({id, network.first_of(channel.to) + member}, Time(), context);
      }
    }
  }
}

void Fleet::enrol(Link link, Time since, Context& context) {
  static const PoolProfile no_profile;
  const Network& network = context.network();
  const ClassId pool = network.class_of(link.receiver);
  const auto found = profiles_->find(network.classes()[pool].name);
  const PoolProfile& profile = found != profiles_->end() ? found->second : no_profile;
  const LpId first = network.first_of(pool);
  const std::int64_t member = link.receiver - first;

  replicas_.resize(network.lp_count());
  Replica& replica = replicas_[link.receiver] = {link, &profile};
  ++side(replica).remaining;
  const std::optional<Autoscale>& autoscale = profile.lifecycle.autoscale;
  if (autoscale) {
    const ScaledPool scaled{Autoscaler(*autoscale, context.now()), first,
                            context.now() + autoscale->period};
    replica.scaled = &scaled_pools_.try_emplace(pool, scaled).first->second;
  }
  if (!autoscale || member < autoscale->first_replicas) {
    begin_shift(replica, since);
    serve(replica, network);
  }
  const std::vector<Outage>& outages = profile.lifecycle.outages;
  replica.outages.assign(
      std::make_reverse_iterator(std::ranges::upper_bound(outages, member, {}, &Outage::member)),
      std::make_reverse_iterator(std::ranges::lower_bound(outages, member, {}, &Outage::member)));
  deal_next_outage(replica, context);
}

void Fleet::on_notice(Notice notice, const Stamp& stamp, Context& context) {
  const Time delay = context.network().channels()[stamp.channel].lookahead;
  if (notice == Notice::joined) {
    return enrol(context.link_to(stamp.sender, channel_kind::request).value(),
                 context.now() - delay, context);
  }
  Replica& replica = replicas_.at(stamp.sender);
  if (notice == Notice::leaving) {
    release(replica, context);
  } else if (notice == Notice::drained) {
    end_shift(replica, context.now() - delay);
  } else {
    on_loss(replica, delay, context.now());
  }
}

void Fleet::release(Replica& replica, Context& context) {
  Side& own = side(replica);
  const auto is_it = [&](Link link) { return link.receiver == replica.link.receiver; };
  own.remaining -= std::erase_if(own.lost_for_good, is_it) > 0 ? 0 : 1;
  const bool has_outage_due = replica.state != State::lost && !replica.outages.empty();
  withdraw(replica, State::leaving);
  context.send(replica.link, has_outage_due ? Notice::released_before_outage : Notice::released);
}

void Fleet::on_departures(LpId lp, const Departures& departures, Time now) {
  Replica& replica = replicas_.at(lp);
  if (departures.count > 0) {
    if (replica.state == State::serving) {
      side(replica).dispatcher.on_departures(replica.number + departures.rank, departures.count);
    }
    count_requests(replica, -departures.count, now);
  }
  if (replica.state == State::serving) {
    side(replica).dispatcher.on_report(replica.number, departures);
  }
  replica.holds_kv = departures.holds_kv;
  stop_if_drained(replica, now);
}

const Link* Fleet::send(const Payload& payload, Context& context) {
  const Request& request = *request_in(payload);
  const bool is_handoff = std::holds_alternative<Handoff>(payload);
  if (request.replica && !is_handoff) {
    return send_to_named(request, context);
  }
  Side& takers = side(models_.at(request.model), is_handoff);
  if (takers.dispatcher.size() > 0) {
    const Dispatcher::Target target = takers.dispatcher.pick(request);
    Replica& replica = replicas_[target.lp];
    count_requests(replica, 1, context.now());
    if (target.rank == request.rank) {
      pass_on(payload, replica, context);
    } else {
      pass_on(with_rank(payload, target.rank), replica, context);
    }
    return &replica.link;
  }
  if (takers.remaining > 0 || takers.lost_for_good.empty()) {
    return nullptr;
  }
  context.send(takers.lost_for_good.back(), Notice::crash_and_fail);
  context.send(takers.lost_for_good.back(), payload);
  return &takers.lost_for_good.back();
}

const Link* Fleet::send_to_named(const Request& request, Context& context) {
  replicas_.resize(context.network().lp_count());
  Replica& replica = replicas_.at(request.replica.value());
  if (replica.state != State::serving ||
      &side(replica) != &side(models_.at(request.model), false)) {
    return nullptr;
  }
  // The policy will hear of its end, and so must count it.
  side(replica).dispatcher.on_departures(replica.number, -1);
  count_requests(replica, 1, context.now());
  context.send(replica.link, request);
  return &replica.link;
}

void Fleet::pass_on(const Payload& payload, const Replica& replica, Context& context) {
  const std::optional<RejectionRule>& rule = replica.profile->rejects;
  const Request& request = *request_in(payload);
  const std::optional<Outcome> outcome = rule ? rule->outcome_of(request) : std::nullopt;
  if (!rule || !outcome) {
    return context.send(replica.link, payload);
  }
  // As in every ending from a replica, the time of its first token has the way to the client.
  rejections_.reject({.request = request, .outcome = *outcome, .first_token_at = rule->relay},
                     replica.link.receiver, *rule, context);
}

void Fleet::hear_of_rejections(std::optional<LpId> sender, const Context& context) {
  while (const auto heard = rejections_.take_departure(sender, context)) {
    on_departures(heard->replica, heard->departures, context.now());
  }
}

void Fleet::on_rejection_timer(Context& context) {
  hear_of_rejections(std::nullopt, context);
  rejections_.await_departure(context);
}

Node Fleet::inspect_policies() const {
  Node all = Node::list();
  for (const Side& each : sides_) {
    if (const Node values = each.remaining > 0 ? each.dispatcher.inspect() : Node();
        !values.is_null()) {
      all.append(values);
    }
  }
  return all.children().size() > 1 ? all : all.children().empty() ? Node() : all.children()[0];
}

std::size_t Fleet::serving() const {
  std::size_t replicas = 0;
  for (const Side& each : sides_) {
    replicas += each.dispatcher.size();
  }
  return replicas;
}

Time Fleet::next_event() const {
  Time next = ready_at_.empty() ? Time::infinity() : ready_at_.top().key.first;
  for (const auto& pool : scaled_pools_) {
    next = std::min(next, pool.second.decides_at);
  }
  return next;
}

void Fleet::advance(Context& context) {
  const Time now = context.now();
  while (!ready_at_.empty() && ready_at_.top().key.first <= now) {
    Replica& replica = replicas_[ready_at_.top().item];
    ready_at_.erase(replica.link.receiver);
    if (replica.state == State::lost) {
      bring_back(replica, context);
    } else {
      context.send(replica.link, Notice::restarted);
      serve(replica, context.network());
    }
  }
  for (auto& entry : scaled_pools_) {
    if (ScaledPool& pool = entry.second; pool.decides_at <= now) {
      resize(pool, pool.autoscaler.decide(now), now);
      pool.decides_at = now + pool.autoscaler.settings().period;
    }
  }
}

void Fleet::begin_shift(Replica& replica, Time at) {
  replica.shift = shifts_.size();
  shifts_.push_back({replica.link.receiver, at});
}

void Fleet::end_shift(const Replica& replica, Time at) {
  if (replica.shift) {
    Shift& shift = shifts_[*replica.shift];
    shift.until = std::min(shift.until, std::max(shift.from, at));
  }
}

void Fleet::serve(Replica& replica, const Network& network) {
  replica.state = State::serving;
  changes_.push_back({replica.link.receiver, true});
  replica.number = side(replica).dispatcher.add(replica.link.receiver, *replica.profile, network);
}

void Fleet::withdraw(Replica& replica, State next) {
  if (replica.state == State::serving) {
    side(replica).dispatcher.remove(replica.number);
    changes_.push_back({replica.link.receiver, false});
  }
  ready_at_.erase(replica.link.receiver);
  replica.state = next;
}

void Fleet::count_requests(Replica& replica, std::int64_t requests, Time now) {
  if (replica.scaled != nullptr) {
    replica.outstanding += requests;
    replica.scaled->autoscaler.count(requests, now);
  }
}

void Fleet::resize(const ScaledPool& pool, std::int64_t wanted, Time now) {
  const Autoscale& settings = pool.autoscaler.settings();
  const auto members = std::span(replicas_).subspan(pool.first, settings.max_replicas);
  std::int64_t size = std::ranges::count(members, State::starting, &Replica::state) +
                      std::ranges::count(members, State::serving, &Replica::state);
  for (Replica& replica : members) {
    if (size < wanted && replica.state == State::off) {
      ++size;
      replica.state = State::starting;
      begin_shift(replica, now);
      ready_at_.put(replica.link.receiver, {now + settings.startup_delay, replica.link.receiver});
    }
  }
  for (const State state : {State::starting, State::serving}) {
    for (auto replica = members.rbegin(); replica != members.rend() && size > wanted; ++replica) {
      if (replica->state == state) {
        --size;
        withdraw(*replica, State::draining);
        stop_if_drained(*replica, now);
      }
    }
  }
}

void Fleet::stop_if_drained(Replica& replica, Time now) {
  if (replica.state == State::draining && replica.outstanding == 0 && !replica.holds_kv) {
    replica.state = State::off;
    end_shift(replica, now);
  }
}

void Fleet::deal_next_outage(const Replica& replica, Context& context) {
  if (!replica.outages.empty()) {
    const Outage& outage = replica.outages.back();
    context.send_at(std::max(outage.at, context.now() + context.lookahead(replica.link)),
                    replica.link, outage.retries ? Notice::crash_and_retry : Notice::crash_and_fail,
                    Urgency::daemon);
  }
}

void Fleet::on_loss(Replica& replica, Time signal_delay, Time now) {
  signal_delay_ = signal_delay;
  if (replica.state != State::off) {
    end_shift(replica, now - signal_delay);
  }
  if (replica.state == State::leaving) {
    return;
  }
  replica.holds_kv = false;
  withdraw(replica, State::lost);
  count_requests(replica, -replica.outstanding, now);
  if (const Time returns_at = replica.outages.back().returns_at; returns_at.is_finite()) {
    ready_at_.put(replica.link.receiver,
                  {std::max(now, returns_at + signal_delay), replica.link.receiver});
  } else {
    --side(replica).remaining;
    side(replica).lost_for_good.push_back(replica.link);
  }
}

void Fleet::bring_back(Replica& replica, Context& context) {
  context.send(replica.link, Notice::repaired);
  replica.outages.pop_back();
  deal_next_outage(replica, context);
  replica.state = State::off;
  if (replica.scaled == nullptr) {
    begin_shift(replica, context.now() - signal_delay_);
    serve(replica, context.network());
  }
}

}  // namespace orrery
