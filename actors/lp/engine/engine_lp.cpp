#include "lp/engine/engine_lp.hpp"

#include "base/invariant.hpp"

namespace orrery {

EngineLp::EngineLp(std::shared_ptr<const EnginePool> pool)
    : PoolLp(std::move(pool)),
      engine_(pool_->settings, pool_->kv, *pool_->plan, recorder_.get(), pool_->gap_buckets.get()) {
}

void EngineLp::catch_up_before(Time time) {
  engine_.advance_to(time - Time::from_ns(1), news_);
  if (!news_.empty()) {
    throw InvariantError("an engine slept through the end of a request");
  }
}

bool EngineLp::submit(const Ending& so_far, Context& context) {
  // A boundary at this very instant waits for the timer, and so sees all of the instant's arrivals.
  catch_up_before(context.now());
  const std::optional<Outcome> rejection = engine_.submit(so_far, context.now());
  if (rejection) {
    end_requests(std::array{Ending{so_far.request, *rejection}}, context);
  }
  rest(context);
  return !rejection;
}

void EngineLp::on_request(const Request& request, Context& context) {
  submit({request}, context);
}

std::vector<Request> EngineLp::drop_everything(Context& context) {
  catch_up_before(context.now());
  std::vector<Request> requests = engine_.abandon();
  if (recorder_) {
    recorder_->cut_short(context.now());
  }
  rest(context);
  return requests;
}

void EngineLp::on_wake(Context& context) {
  engine_.advance_to(context.now(), news_);
  if (!news_.empty()) {
    announce(news_, context);
    news_.ended.clear();
    news_.pulls.clear();
  }
  rest(context);
}

void EngineLp::announce(const Engine::News& news, Context& context) {
  end_requests(news.ended, context);
}

EngineSample EngineLp::sample(Time now) {
  catch_up_before(now + Time::from_ns(1));
  return engine_.sample(now);
}

EngineCounts EngineLp::counts(Time now) {
  catch_up_before(now + Time::from_ns(1));
  return engine_.counts(now);
}

Inspection EngineLp::inspect(Time settled_until) {
  catch_up_before(settled_until);
  return engine_.inspect();
}

Report EngineLp::finish() {
  return engine_.finish();
}

}  // namespace orrery
