#pragma once

#include "lp/engine/engine_pool.hpp"
#include "lp/engine/executors/stage.hpp"
#include "lp/runtime/lp.hpp"

namespace orrery {

/// One stage of a replica's pipeline, and the way on from it.
struct LinkedStage {
  /// The stage that an LP runs: the first if it is a replica, and a later one if it is part of one.
  static LinkedStage of(const EnginePool& pool, const Context& context);

  /// Works on a step, and sends it on.
  void pass(const StageWork& work, Time on_host, Context& context) {
    context.send_at(stage.pass(work, context.now(), on_host), next, work, Urgency::essential);
  }

  Stage stage;
  /// To the next stage or, from the last, to the first.
  Link next;
};

/// A stage of a pipeline after the first, which is the replica's own LP.
class StageLp : public Lp {
 public:
  explicit StageLp(std::shared_ptr<const EnginePool> pool) : pool_(std::move(pool)) {}

  void start(Context& context) override { linked_ = LinkedStage::of(*pool_, context); }
  void on_message(const Message& message, Context& context) override;
  Inspection inspect(Time settled_until) override;

 private:
  std::shared_ptr<const EnginePool> pool_;
  std::optional<LinkedStage> linked_;
  std::int64_t steps_ = 0;
};

}  // namespace orrery
