#include "lp/engine/pipeline_lp.hpp"

#include "lp/roles.hpp"

namespace orrery {
namespace {

/// Where an LP is: its class, its place in it, and the later stages of each replica.
struct StagePlace {
  StagePlace(const Context& context, const EnginePool& pool)
      : lp_class(context.network().class_of(context.self())),
        member(context.self() - context.network().first_of(lp_class)),
        later_stages(static_cast<LpId>(pool.stage_layers.size() - 1)) {}

  ClassId lp_class;
  LpId member;
  LpId later_stages;
};

}  // namespace

PipelineLp::PipelineLp(std::shared_ptr<const EnginePool> pool)
    : PoolLp(std::move(pool)),
      pipeline_(pool_->settings, pool_->kv, *pool_->plan, recorder_.get()) {}

void PipelineLp::start(Context& context) {
  PoolLp::start(context);
  const StagePlace place(context, *pool_);
  const LpId next =
      context.network().first_of(place.lp_class + 1) + place.member * place.later_stages;
  next_stage_ = context.link_to(next, channel_kind::stage).value();
  stage_.emplace(pool_->stage_layers, 0, context.lookahead(next_stage_));
}

void PipelineLp::on_request(const Request& request, Context& context) {
  if (const std::optional<Outcome> rejection = pipeline_.submit(request, context.now())) {
    end_requests(std::array{Ending{request, *rejection}}, context);
  }
  rest_until(steps_back_ > 0 ? context.now() : pipeline_.next_start(), pipeline_.cost(), context);
}

void PipelineLp::on_other(const Message& /*message*/, Context& context) {
  // By way of the timer, the next step sees all of this instant's arrivals.
  ++steps_back_;
  rest_until(context.now(), pipeline_.cost(), context);
}

void PipelineLp::on_wake(Context& context) {
  std::vector<Ending> ended;
  do {
    if (steps_back_ > 0) {
      --steps_back_;
      pipeline_.complete_step(context.now(), ended);
    }
    while (const std::optional<Pipeline::Launch> step =
               pipeline_.launch_step(context.now(), ended)) {
      const Time passed_on_at = stage_->pass(step->work, context.now(), step->on_host);
      context.send_at(passed_on_at, next_stage_, step->work, Urgency::essential);
      if (recorder_) {
        recorder_->step(stage_->started_at(), stage_->free_at(), step->prefill_tokens,
                        step->decode_requests);
      }
    }
  } while (steps_back_ > 0);
  if (!ended.empty()) {
    end_requests(ended, context);
  }
  rest_until(pipeline_.next_start(), pipeline_.cost(), context);
}

void PipelineLp::on_drained(Context& context) {
  context.send(next_stage_, Notice::released);
  PoolLp::on_drained(context);
}

void StageLp::start(Context& context) {
  const StagePlace place(context, *pool_);
  const LpId index = 1 + place.member % place.later_stages;
  const LpId next = index < place.later_stages ? context.self() + 1
                                               : context.network().first_of(place.lp_class - 1) +
                                                     place.member / place.later_stages;
  next_stage_ = context.link_to(next, channel_kind::stage).value();
  stage_.emplace(pool_->stage_layers, index, context.lookahead(next_stage_));
}

void StageLp::on_message(const Message& message, Context& context) {
  const auto* work = std::get_if<StageWork>(&message.payload);
  if (work == nullptr) {
    if (!stage_->is_last()) {
      context.send(next_stage_, Notice::released);
    }
    return context.end();
  }
  ++steps_;
  context.send_at(stage_->pass(*work, context.now()), next_stage_, *work, Urgency::essential);
  if (pool_->telemetry.sends_slices) {
    context.send(context.link_to(results_lp, channel_kind::slices).value(),
                 Slices{{Slice::Kind::stage, stage_->started_at(), stage_->free_at()}});
  }
}

Inspection StageLp::inspect(Time /*settled_until*/) {
  return {Node::map(
      {{"steps", steps_}, {"busy_until_s", stage_ ? Node(stage_->free_at().seconds()) : Node()}})};
}

}  // namespace orrery
