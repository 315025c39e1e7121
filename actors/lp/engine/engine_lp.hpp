#pragma once

#include "lp/engine/engine.hpp"
#include "lp/engine/pool_lp.hpp"

namespace orrery {

/// An engine as an LP. It wakes for arrivals and when a request could end, not for every step.
class EngineLp : public PoolLp {
 public:
  explicit EngineLp(std::shared_ptr<const EnginePool> pool);

  Inspection inspect(Time settled_until) override;
  Report finish() override;
  void note(Footprint& footprint) const override {
    footprint.add<PoolLp>(*this);
    footprint.add(news_);
    engine_.note(footprint);
  }

 protected:
  /// Passes the boundaries before `time`, at none of which there can be news.
  void catch_up_before(Time time);
  /// Returns false, and ends the request, if it can never be served.
  bool submit(const Ending& so_far, Context& context);
  /// Sends the news that there is.
  virtual void announce(const Engine::News& news, Context& context);
  /// After the engine was given something, or has moved on.
  void rest(Context& context) { rest_until(engine_.quiet_until(), engine_.cost(), context); }

  Engine engine_;

 private:
  void on_request(const Request& request, Context& context) override;
  std::vector<Request> drop_everything(Context& context) override;
  void on_wake(Context& context) override;
  EngineSample sample(Time now) override;
  EngineCounts counts(Time now) override;

  Engine::News news_;
};

}  // namespace orrery
