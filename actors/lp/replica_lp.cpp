#include "lp/replica_lp.hpp"

#include <algorithm>
#include <utility>

#include "base/invariant.hpp"
#include "lp/roles.hpp"

namespace orrery {
namespace {

/// As often as llm-d's endpoint picker reads its replicas' metrics.
constexpr std::int64_t report_period_ns = 50'000'000;

}  // namespace

void ReplicaLp::start(Context& context) {
  results_ = context.link_to(results_lp, channel_kind::ending).value();
  load_watcher_ = context.link_to(router_lp, channel_kind::load);
  if (const auto reader = context.link_to(router_lp, channel_kind::report)) {
    load_watcher_ = reader;
    reported_ = std::make_unique<Reported>();
  }
  clients_ = context.link_to(traffic_lp, channel_kind::reply);
  follower_ = context.link_to(router_lp, channel_kind::reply);
  endpoint_ = context.link_to(traffic_lp, channel_kind::output);
  if (context.own_class().joins_at) {
    context.send(context.link_to(router_lp, channel_kind::notice).value(), Notice::joined);
  }
}

void ReplicaLp::on_message(const Message& message, Context& context) {
  if (const auto* request = std::get_if<Request>(&message.payload)) {
    if (accept(*request, context)) {
      on_request(*request, context);
    }
  } else if (const auto* notice = std::get_if<Notice>(&message.payload)) {
    on_notice(*notice, context);
  } else if (const auto* abort = std::get_if<Abort>(&message.payload)) {
    if (std::optional<RequestProgress> ending = give_up(abort->attempt, context)) {
      ending->outcome = Outcome::timed_out;
      end_requests({&*ending, 1}, context);
    }
  } else {
    throw InvariantError("a replica was sent a message that it does not know");
  }
}

bool ReplicaLp::accept(const Request& request, Context& context) {
  if (outage_) {
    turn_away(request, *outage_, context);
  } else {
    ++outstanding_;
  }
  return !outage_;
}

void ReplicaLp::on_notice(Notice notice, Context& context) {
  switch (notice) {
    case Notice::released:
    case Notice::released_before_outage:
      is_released_ = true;
      awaits_outage_ = notice == Notice::released_before_outage && !outage_;
      return end_if_drained(context);
    case Notice::dismissed:
      is_dismissed_ = true;
      return end_if_drained(context);
    case Notice::crash_and_retry:
      return crash(AfterLoss::retry, context);
    case Notice::crash_and_fail:
      return crash(AfterLoss::fail, context);
    case Notice::repaired:
      return outage_.reset();
    case Notice::restarted:
      if (drop_everything(context).empty()) {
        return;
      }
      throw InvariantError("a replica was restarted before it had drained");
    default:
      throw InvariantError("a replica was sent a notice that is for the router");
  }
}

void ReplicaLp::crash(AfterLoss fate, Context& context) {
  if (std::exchange(outage_, fate)) {
    return;
  }
  awaits_outage_ = false;
  if (endpoint_) {
    context.send(*endpoint_, Notice::lost, Urgency::daemon);
  }
  if (!has_drained_) {
    // The router then forgets this replica's load, so it is told of no departures.
    context.send(context.link_to(router_lp, channel_kind::retry).value(), Notice::lost);
    outstanding_ = 0;
    if (reported_) {
      reported_->load = {};
    }
    on_loss(fate, context);
    for (const Request& request : drop_everything(context)) {
      turn_away(request, fate, context);
    }
  }
  end_if_drained(context);
}

void ReplicaLp::turn_away(const Request& request, AfterLoss fate, Context& context) {
  if (fate == AfterLoss::retry && !request.replica) {
    context.send(context.link_to(router_lp, channel_kind::retry).value(), request);
    note_rank(request);
  } else {
    send_ending({request, Outcome::replica_lost}, context);
  }
}

void ReplicaLp::on_leave(Context& context) {
  context.send(context.link_to(router_lp, channel_kind::notice).value(), Notice::leaving);
}

void ReplicaLp::end_requests(std::span<const RequestProgress> endings, Context& context) {
  for (const RequestProgress& ending : endings) {
    send_ending(RequestProgress(ending), context);
  }
  report_departures(std::ssize(endings), context);
}

void ReplicaLp::send_ending(RequestProgress&& ending, Context& context) {
  // The first token takes as long to reach the client as the last.
  ending.first_token_at = ending.first_token_at + context.lookahead(results_);
  note_rank(ending.request);
  const Reply reply{ending.request.client_attempt_id(), ending.outcome};
  context.send(results_, std::move(ending));
  if (clients_) {
    context.send(*clients_, reply);
  }
  if (follower_) {
    context.send(*follower_, reply);
  }
}

void ReplicaLp::report_departures(std::int64_t count, Context& context) {
  if (load_watcher_) {
    const sdk::Load now = reported_ ? reported_->load = load(context.now()) : sdk::Load();
    Departures departures{count, holds_kv(), now.waiting, now.running, now.kv_usage};
    if (departed_ranks_.empty()) {
      context.send(*load_watcher_, departures);
    }
    departures.count = 1;
    for (const std::uint16_t rank : departed_ranks_) {
      departures.rank = rank;
      context.send(*load_watcher_, departures);
    }
  }
  departed_ranks_.clear();
  outstanding_ -= count;
  end_if_drained(context);
}

void ReplicaLp::report_load(Context& context) {
  if (!reported_ || outage_ || has_drained_) {
    return;
  }
  const sdk::Load now = load(context.now());
  if (std::exchange(reported_->load, now) != now) {
    context.send(*load_watcher_, Departures{0, holds_kv(), now.waiting, now.running, now.kv_usage},
                 Urgency::daemon);
  }
}

Time ReplicaLp::next_report_at(Time now) const {
  if (!reported_ || outstanding_ == 0) {
    return Time::infinity();
  }
  const std::int64_t from_ns = std::max(now.ns(), reported_->looked_at.ns() + 1);
  return Time::from_ns((from_ns + report_period_ns - 1) / report_period_ns * report_period_ns);
}

void ReplicaLp::report_load_if_due(Context& context) {
  if (next_report_at(context.now()) == context.now()) {
    reported_->looked_at = context.now();
    report_load(context);
  }
}

void ReplicaLp::end_if_drained(Context& context) {
  if (!is_released_ || outstanding_ > 0 || !is_settled()) {
    return;
  }
  if (!std::exchange(has_drained_, true)) {
    on_drained(context);
    context.send(context.link_to(router_lp, channel_kind::notice).value(), Notice::drained);
  }
  if (!awaits_outage_ && (!follower_ || is_dismissed_)) {
    context.end();
  }
}

}  // namespace orrery
