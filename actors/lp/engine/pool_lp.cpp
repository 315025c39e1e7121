#include "lp/engine/pool_lp.hpp"

#include "lp/roles.hpp"

namespace orrery {
namespace {

// In this order, a push sees all that happens at its instant.
constexpr TimerId wake_timer = 0;
constexpr TimerId push_timer = 1;

Link link_to_results(const Context& context) {
  return context.link_to(results_lp, channel_kind::ending).value();
}

}  // namespace

PoolLp::PoolLp(std::shared_ptr<const EnginePool> pool) : pool_(std::move(pool)) {
  if (pool_->telemetry.pushes || pool_->telemetry.sends_slices) {
    recorder_ = std::make_unique<Recorder>(pool_->telemetry.sends_slices);
  }
}

void PoolLp::start(Context& context) {
  ReplicaLp::start(context);
  const Network& network = context.network();
  const auto spares = pool_->telemetry.first_spares.find(context.own_class().name);
  is_spare_ = spares != pool_->telemetry.first_spares.end() &&
              context.self() - network.first_of(network.class_of(context.self())) >= spares->second;
  if (!is_spare_) {
    start_pushing(context);
  }
}

void PoolLp::on_message(const Message& message, Context& context) {
  if (is_spare_) {
    is_spare_ = false;
    start_pushing(context);
  }
  ReplicaLp::on_message(message, context);
}

void PoolLp::start_pushing(Context& context) const {
  if (const auto& pushes = pool_->telemetry.pushes) {
    context.set_timer(push_timer, pushes->tick_from(context.now()), Urgency::daemon);
  }
}

void PoolLp::on_timer(TimerId timer, Context& context) {
  if (timer == wake_timer) {
    return on_wake(context);
  }
  const Time now = context.now();
  const EngineSample pushed =
      pool_->telemetry.full_pushes.keeps(now, now) ? sample(now) : EngineSample{now, counts(now)};
  const Link results = link_to_results(context);
  context.send_at(context.now() + context.lookahead(results), results,
                  std::make_shared<const EngineSample>(pushed), Urgency::daemon);
  context.set_timer(push_timer, pool_->telemetry.pushes->tick_after(context.now()),
                    Urgency::daemon);
}

void PoolLp::rest_until(Time time, const CostTally& cost, Context& context) {
  context.set_timer(wake_timer, time, Urgency::essential);
  if (pool_->telemetry.sends_slices) {
    if (Slices slices = recorder_->take_slices(context.now()); !slices.empty()) {
      context.send(link_to_results(context), std::move(slices));
    }
  }
  if (!pool_->aborts_on_refusal) {
    return;
  }
  if (const auto refusal = pool_->plan->first_refusal(cost)) {
    throw InputError({"--on-refusal abort"}, "a step was refused by " + *refusal,
                     "Leave the flag out to let the next source on the ladder price it.");
  }
}

}  // namespace orrery
