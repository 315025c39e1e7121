#pragma once

#include <deque>
#include <optional>

#include "lp/engine/executors/executor.hpp"

namespace orrery {

/// Gives steps to the stages of a pipeline, and learns of a step's end only when it is back.
///
/// A request can decode again only once its token is back. So the requests are divided into
/// *lanes*, as many as there are stages, and each lane has one step on its way at a time.
class PipelinedExecutor final : public Executor {
 public:
  PipelinedExecutor(const Parts& parts, const EngineSettings& settings);

  void complete_step(Time now, EngineNews& news) override;
  void launch_steps(Time now, EngineNews& news) override;
  void on_step_back(Time now) override;
  void forget(std::size_t rank, SequenceRef sequence) override;
  std::vector<const TokenGaps*> token_gaps() const override { return {&gaps_}; }
  void describe(Node& state) const override { state.set("steps_in_flight", in_flight_.size()); }

 private:
  struct Step {
    std::size_t lane = 0;
    /// The requests that get a token.
    std::vector<SequenceRef> sampled;
    Finishing finishing;
  };

  /// Adds a step to those in flight, unless there is no work for the lane.
  std::optional<StageLaunch> compose(std::size_t lane, Time now, EngineNews& news);

  std::int64_t hops_;
  bool composes_ahead_;
  std::int64_t stream_steps_;
  std::deque<Step> in_flight_;
  /// How many of those are back, and yet to be completed.
  std::int64_t steps_back_ = 0;
  /// Only the last, which has just come back, can have decoding requests.
  std::vector<std::size_t> free_lanes_;
  /// Under async scheduling: the newest step, which starts when the oldest frees their lane.
  std::optional<StageLaunch> composed_ahead_;
  TokenGaps gaps_;
};

}  // namespace orrery
