#pragma once

#include <array>

#include "lp/engine/executors/executor.hpp"
#include "lp/engine/executors/token_clock.hpp"

namespace orrery {

/// Runs each step on all of a replica's GPUs at once, so its end is known when it is composed.
class SingleStageExecutor final : public Executor {
 public:
  /// With `gap_buckets`, the histogram of token gaps is counted there.
  SingleStageExecutor(const Parts& parts, const EngineSettings& settings,
                      Distribution* gap_buckets);

  void complete_step(Time now, EngineNews& news) override;
  void launch_steps(Time now, EngineNews& news) override;
  void forget(std::size_t rank, SequenceRef sequence) override;
  void fast_forward(Time time, Time intake) override;
  void stop_fast_forward() override;
  Time quiet_until(Time intake) override;
  void add_pending_cost(CostTally& cost) const override;
  std::vector<const TokenGaps*> token_gaps() const override;
  void note(Footprint& footprint) const override;

 private:
  bool launch_step(Time now, EngineNews& news);
  void record_step() const;
  /// Before the ranks have passed over them.
  void record_steady_steps(Time start, std::span<const std::int64_t> durations_ns) const;
  /// A step without a graph keeps the scheduler busy while its kernels are launched. Until then it
  /// composes no other, and does not hand on the tokens of the step before.
  void wait_for_launch(Time now);
  /// Prices the next steps, if they only decode. Returns whether there is such a run of steps.
  bool plan_run(Time intake);
  bool price_run(Time intake);

  /// By rank.
  std::vector<TokenClock> token_clocks_;
  /// Under async scheduling a step is composed while the one before runs, so two are in flight.
  std::size_t depth_;
  std::size_t in_flight_ = 0;
  /// Of the steps in flight, oldest first.
  std::array<Finishing, 2> finishing_;
  /// Of the latest step composed.
  Time last_end_;
  Time last_duration_;

  bool waits_for_launches_;
  Time launched_at_;
  /// Those that the latest step yields.
  std::vector<SequenceRef> first_tokens_;

  bool has_run_ = false;
  /// Its last step is never passed over, since that one may finish a request.
  DecodeRun run_;
  std::size_t run_steps_passed_ = 0;
  Time run_end_;
};

}  // namespace orrery
