#include "lp/engine/endpoint_feed.hpp"

namespace orrery {
namespace {

constexpr Time oldest_metrics = Time::from_seconds(0.05);

}  // namespace

EndpointFeed::EndpointFeed(Link endpoint, Engine& engine, const EngineSettings& settings)
    : endpoint_(endpoint), engine_(engine), only_prefills_(settings.role == PoolRole::prefill) {
  engine.stream_tokens();
}

void EndpointFeed::send(const EngineNews& news, Context& context) {
  send_metrics(context, !news.ended.empty());
  // A prefill pool's token is not the client's: the decode pool gives the first.
  if (!news.tokens.empty() && !only_prefills_) {
    post(news.tokens, context);
  }
}

void EndpointFeed::send_metrics(Context& context, bool is_forced) {
  const auto has_changed = [&](const EngineCounts& now, const EngineCounts& then) {
    return now.running != then.running || now.waiting != then.waiting ||
           (now.running == 0 && now.used_blocks != then.used_blocks);
  };
  if (is_forced || context.now() >= sample_->at + oldest_metrics ||
      has_changed(engine_.counts(context.now()), sample_->counts)) {
    sample_ = std::make_shared<const EngineSample>(engine_.sample(context.now()));
    post(sample_, context);
  }
}

void EndpointFeed::post(const Payload& payload, Context& context) const {
  context.send(endpoint_, payload, Urgency::daemon);
}

}  // namespace orrery
