#pragma once

#include "lp/engine/pipeline.hpp"
#include "lp/engine/pool_lp.hpp"

namespace orrery {

/// The first stage of a pipeline, which also has its scheduler.
class PipelineLp : public PoolLp {
 public:
  explicit PipelineLp(std::shared_ptr<const EnginePool> pool);

  void start(Context& context) override;
  Inspection inspect(Time /*settled_until*/) override { return pipeline_.inspect(); }
  Report finish() override { return pipeline_.finish(); }

 private:
  void on_request(const Request& request, Context& context) override;
  void on_other(const Message& message, Context& context) override;
  void on_drained(Context& context) override;
  void on_wake(Context& context) override;
  EngineSample sample(Time now) override { return pipeline_.sample(now); }
  EngineCounts counts(Time now) override { return pipeline_.counts(now); }

  Pipeline pipeline_;
  std::optional<Stage> stage_;
  Link next_stage_;
  std::int64_t steps_back_ = 0;
};

/// A later stage. The stages of all of a pool's replicas are the class after the pool's own.
class StageLp : public Lp {
 public:
  explicit StageLp(std::shared_ptr<const EnginePool> pool) : pool_(std::move(pool)) {}

  void start(Context& context) override;
  void on_message(const Message& message, Context& context) override;
  Inspection inspect(Time settled_until) override;

 private:
  std::shared_ptr<const EnginePool> pool_;
  std::optional<Stage> stage_;
  Link next_stage_;
  std::int64_t steps_ = 0;
};

}  // namespace orrery
