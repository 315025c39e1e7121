#pragma once

#include "lp/engine/engine_pool.hpp"
#include "lp/engine/recorder.hpp"
#include "lp/replica_lp.hpp"

namespace orrery {

/// A replica of a pool of engines, as far as it tells of itself: metrics, slices and refusals.
class PoolLp : public ReplicaLp {
 public:
  explicit PoolLp(std::shared_ptr<const EnginePool> pool);

  void start(Context& context) override;
  void on_message(const Message& message, Context& context) override;
  void on_timer(TimerId timer, Context& context) override;

 protected:
  /// The time given to `rest_until` has come.
  virtual void on_wake(Context& context) = 0;
  virtual EngineSample sample(Time now) = 0;
  /// The part of it that is quick to work out.
  virtual EngineCounts counts(Time now) = 0;
  /// Ends every handler that may have composed a step.
  void rest_until(Time time, const CostTally& cost, Context& context);

  std::shared_ptr<const EnginePool> pool_;
  /// Null unless somebody is watching.
  std::unique_ptr<Recorder> recorder_;

 private:
  void start_pushing(Context& context) const;

  /// Whether it is one that an autoscaler may start, and the router has not yet spoken to it.
  bool is_spare_ = false;
};

}  // namespace orrery
