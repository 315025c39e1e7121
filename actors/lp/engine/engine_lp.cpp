#include "lp/engine/engine_lp.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/invariant.hpp"
#include "cost/resolver.hpp"
#include "lp/engine/modelled_engine.hpp"
#include "lp/engine/real/real_engine.hpp"
#include "lp/roles.hpp"

namespace orrery {
namespace {

// In this order, a push sees all that happens at its instant.
constexpr TimerId connector_timer = 0;
constexpr TimerId wake_timer = 1;
constexpr TimerId push_timer = 2;

std::unique_ptr<Engine> make_engine(const EnginePool& pool, Recorder* recorder) {
  if (pool.settings.is_real()) {
    return std::make_unique<RealEngine>(pool, recorder);
  }
  return std::make_unique<ModelledEngine>(pool.settings, pool.kv, *pool.plan, recorder,
                                          pool.gap_buckets.get(), pool.own_scheduling);
}

}  // namespace

EngineLp::EngineLp(std::shared_ptr<const EnginePool> pool)
    : pool_(std::move(pool)),
      recorder_(pool_->telemetry.pushes || pool_->telemetry.sends_slices
                    ? std::make_unique<Recorder>(pool_->telemetry.sends_slices)
                    : nullptr),
      engine_(make_engine(*pool_, recorder_.get())) {
  if (pool_->settings.role != PoolRole::both) {
    connector_ = pool_->settings.role == PoolRole::prefill
                     ? make_kv_sender(*pool_, *engine_, connector_timer)
                     : make_kv_receiver(*pool_, *engine_);
  }
}

void EngineLp::start(Context& context) {
  ReplicaLp::start(context);
  if (endpoint_link()) {
    feed_ = std::make_unique<EndpointFeed>(*endpoint_link(), *engine_, pool_->settings);
    feed_->send_metrics(context, true);
  }
  if (pool_->stage_layers.size() > 1) {
    pipeline_ = std::make_unique<Pipeline>(Pipeline{LinkedStage::of(*pool_, context)});
  }
  if (pool_->settings.rank_lps() > 0) {
    ranks_ = links_to_ranks(context);
  }
  const Network& network = context.network();
  // The way from the router is as long as the way to the client, but for a head start.
  for (const ChannelId id : network.outlets(network.class_of(router_lp))) {
    if (const Channel& channel = network.channels()[id];
        channel.to == network.class_of(context.self())) {
      head_start_ = channel.lookahead - context.lookahead(results_link());
    }
  }
  const std::int64_t member = context.self() - network.first_of(network.class_of(context.self()));
  slowdowns_ = {pool_->slowdowns, member, pool_->settings.data_parallel_size > 1};
  const auto spares = pool_->telemetry.first_spares.find(context.own_class().name);
  is_spare_ = spares != pool_->telemetry.first_spares.end() && member >= spares->second;
  if (!is_spare_) {
    start_pushing_metrics(context);
  }
}

void EngineLp::on_message(const Message& message, Context& context) {
  if (std::exchange(is_spare_, false)) {
    start_pushing_metrics(context);
  }
  // A boundary at this very instant waits for the timer, and so sees all of the instant's messages.
  catch_up_before(context.now());
  if (const auto* handoff = std::get_if<Handoff>(&message.payload)) {
    on_handoff(*handoff, context);
  } else if (const auto* transfer = std::get_if<Transfer>(&message.payload)) {
    on_transfer(*transfer, message.stamp.sender, context);
  } else if (std::holds_alternative<StageWork>(message.payload)) {
    on_step_back(context);
  } else if (const auto* turn = std::get_if<TurnRef>(&message.payload)) {
    engine_->on_turn(message.stamp.sender - ranks_.front().receiver, *turn, context.now());
    rest(context);
    end_if_drained(context);
  } else {
    ReplicaLp::on_message(message, context);
  }
}

void EngineLp::on_timer(TimerId timer, Context& context) {
  if (timer == wake_timer) {
    wake(context);
  } else if (timer == push_timer) {
    push_metrics(context);
  } else {
    connector_->on_timer(context);
  }
}

void EngineLp::on_request(const Request& request, Context& context) {
  submit({request}, context);
}

void EngineLp::on_handoff(const Handoff& handoff, Context& context) {
  connector_->expect(handoff, context);
  if (accept(handoff.so_far.request, context)) {
    submit(RequestProgress(handoff.so_far), context);
  } else {
    connector_->drop(handoff.so_far.request, context);
  }
}

void EngineLp::submit(RequestProgress&& so_far, Context& context) {
  if (!warmup_totals_ && !so_far.request.is_warmup) {
    warmup_totals_ = std::make_unique<EngineTotals>(engine_->counts(context.now()).totals);
  }
  // NOLINTBEGIN(bugprone-use-after-move): a request that is rejected has not been moved.
  if (const std::optional<Outcome> rejection =
          engine_->submit(std::move(so_far), context.now() - head_start_)) {
    if (connector_) {
      connector_->drop(so_far.request, context);
    }
    end_requests(std::array{RequestProgress{so_far.request, *rejection}}, context);
  }
  // NOLINTEND(bugprone-use-after-move)
  rest(context);
}

std::optional<RequestProgress> EngineLp::give_up(AttemptId attempt, Context& context) {
  std::optional<RequestProgress> so_far = engine_->abort(attempt, context.now());
  if (so_far && connector_) {
    connector_->drop(so_far->request, context);
  }
  rest(context);
  return so_far;
}

void EngineLp::on_transfer(const Transfer& transfer, LpId sender, Context& context) {
  const bool held_kv = holds_kv();
  const auto orphan = connector_->on_transfer(transfer, sender, context);
  if (orphan) {
    turn_away(orphan->request, orphan->fate, context);
  }
  rest(context);
  if (orphan || held_kv != holds_kv()) {
    report_departures(orphan ? 1 : 0, context);
  }
  end_if_drained(context);
}

void EngineLp::on_step_back(Context& context) {
  --pipeline_->steps_out;
  if (pipeline_->steps_lost > 0) {
    --pipeline_->steps_lost;
    return end_if_drained(context);
  }
  engine_->on_step_back(context.now());
  rest(context);
}

std::vector<Request> EngineLp::drop_everything(Context& context) {
  std::vector<Request> requests = engine_->abandon();
  if (connector_) {
    for (const Request& request : requests) {
      connector_->drop(request, context);
    }
  }
  if (pipeline_) {
    pipeline_->steps_lost = pipeline_->steps_out;
  }
  if (recorder_) {
    recorder_->cut_short(context.now());
  }
  rest(context);
  return requests;
}

void EngineLp::on_loss(AfterLoss fate, Context& context) {
  if (connector_) {
    connector_->on_loss(fate, context);
  }
}

bool EngineLp::is_settled() const {
  return (!connector_ || connector_->is_settled()) && (!pipeline_ || pipeline_->steps_out == 0) &&
         engine_->is_settled();
}

void EngineLp::on_drained(Context& context) {
  // The last transfer may have ended at this instant, and its blocks are yet to be freed.
  catch_up_before(context.now() + Time::from_ns(1));
  context.set_timer(push_timer, Time::infinity(), Urgency::daemon);
  // A step goes on after its last request has been aborted.
  send_slices(Time::infinity(), context);
  if (pipeline_) {
    context.send(pipeline_->first.next, Notice::released);
  }
  for (const Link rank : ranks_) {
    context.send(rank, Notice::released);
  }
}

void EngineLp::catch_up_before(Time time) {
  slowdowns_.advance(*engine_, time - Time::from_ns(1), news_);
  if (!news_.empty()) {
    throw InvariantError("an engine slept through the end of a request");
  }
}

void EngineLp::wake(Context& context) {
  slowdowns_.advance(*engine_, context.now(), news_);
  for (const StageLaunch& launch : news_.launches) {
    ++pipeline_->steps_out;
    pipeline_->first.pass(launch.work, launch.on_host, context);
    if (const Stage& stage = pipeline_->first.stage; recorder_) {
      recorder_->step(stage.started_at(), stage.free_at(), launch.tokens);
    }
  }
  for (const OrderForRank& order : news_.orders) {
    context.send(ranks_[order.rank], order.order);
  }
  const std::int64_t departures = std::ssize(news_.ended);
  if (feed_) {
    feed_->send(news_, context);
  }
  if (connector_) {
    for (const RequestProgress& one : news_.ended) {
      if (pool_->settings.role == PoolRole::prefill && one.outcome == Outcome::completed) {
        note_rank(one.request);
      }
    }
    connector_->announce(news_, context);
  }
  for (RequestProgress& ending : news_.ended) {
    send_ending(std::move(ending), context);
  }
  news_.clear();
  report_load_if_due(context);
  rest(context);
  if (departures > 0) {
    report_departures(departures, context);
  } else {
    end_if_drained(context);
  }
}

void EngineLp::rest(Context& context) {
  context.set_timer(wake_timer,
                    std::min(slowdowns_.quiet_until(*engine_), next_report_at(context.now())),
                    Urgency::essential);
  if (feed_) {
    feed_->send_metrics(context);
  }
  send_slices(context.now(), context);
  if (pool_->aborts_on_refusal) {
    abort_if_refused(*pool_->plan, engine_->cost());
  }
}

void EngineLp::send_slices(Time until, Context& context) {
  if (pool_->telemetry.sends_slices) {
    if (Slices slices = recorder_->take_slices(until); !slices.empty()) {
      context.send(results_link(), std::move(slices));
    }
  }
}

void EngineLp::start_pushing_metrics(Context& context) const {
  if (const auto& pushes = pool_->telemetry.pushes) {
    context.set_timer(push_timer, pushes->tick_from(context.now()), Urgency::daemon);
  }
}

void EngineLp::push_metrics(Context& context) {
  const Time now = context.now();
  catch_up_before(now + Time::from_ns(1));
  const Telemetry& telemetry = pool_->telemetry;
  const EngineSample sample = telemetry.full_pushes.keeps(now, now)
                                  ? engine_->sample(now)
                                  : EngineSample{now, engine_->counts(now)};
  context.send(results_link(), std::make_shared<const EngineSample>(sample), Urgency::daemon);
  context.set_timer(push_timer, telemetry.pushes->tick_after(now), Urgency::daemon);
}

Report EngineLp::finish() {
  EngineReport report = engine_->finish();
  const EngineTotals before = warmup_totals_ ? *warmup_totals_ : report.totals;
  for (const auto field : EngineTotals::fields) {
    report.totals.*field -= before.*field;
  }
  return report;
}

Inspection EngineLp::inspect(Time settled_until) {
  catch_up_before(settled_until);
  return engine_->inspect();
}

}  // namespace orrery
