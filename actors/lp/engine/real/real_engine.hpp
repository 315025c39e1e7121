#pragma once

#include "lp/engine/engine.hpp"
#include "lp/engine/real/rank_runner.hpp"
#include "lp/engine/real/real_rank.hpp"

namespace orrery {

/// A replica whose ranks run a real engine's own code. See docs/real-engines.md.
///
/// At each boundary it has a *round*: every rank with work takes one turn, and what they launch is
/// priced as one step. A lone rank is called directly. Several are LPs of their own, whose turns
/// come back two nanoseconds later; the step still starts at the boundary.
class RealEngine final : public Engine {
 public:
  /// Both must outlive it.
  RealEngine(const EnginePool& pool, Recorder* recorder);
  RealEngine(const RealEngine&) = delete;
  RealEngine& operator=(const RealEngine&) = delete;

  void stream_tokens() override;
  std::optional<Outcome> submit(RequestProgress&& so_far, Time now) override;
  std::optional<RequestProgress> abort(AttemptId attempt, Time now) override;
  void slow_down(std::optional<std::size_t> rank, double factor) override;
  void end_transfer(AttemptId attempt, Time at) override { transfer_ends_.emplace(at, attempt); }
  Request fail_transfer(AttemptId attempt, Time now) override;
  void count_transfer(const Slice& transfer) override;
  void on_turn(std::size_t rank, const TurnRef& turn, Time now) override;
  std::vector<Request> abandon() override;
  void advance_to(Time time, EngineNews& news) override;
  Time quiet_until() override { return next_event(); }
  bool is_settled() const override { return turns_due_ == 0 && !next_event().is_finite(); }
  const CostTally& cost() const override { return report_.cost; }
  EngineCounts counts(Time now) const override;
  EngineSample sample(Time now) const override;
  Inspection inspect() const override;
  EngineReport finish() override;

 private:
  Time next_boundary() const;
  Time next_event() const;
  void take_in(Time now);
  void begin_round(Time now, EngineNews& news);
  void end_round(EngineNews& news);
  /// Returns until when launching it holds the schedulers' threads.
  Time launch_step(Time now);

  const EnginePool& pool_;
  Recorder* recorder_;
  bool streams_ = false;
  FrontEnd front_end_;
  RankDealer dealer_;
  std::vector<RealRank> ranks_;
  std::optional<RankRunner> lone_rank_;
  std::multimap<Time, AttemptId> transfer_ends_;

  bool is_in_round_ = false;
  Time round_at_;
  /// By rank, for those that took one in this round.
  std::vector<TurnRef> turns_;
  std::int64_t turns_due_ = 0;
  Time last_turn_at_;
  /// Infinity while the ranks are idle.
  Time next_round_at_ = Time::infinity();
  Time last_step_end_;
  std::int64_t steps_since_prompt_ = 0;
  WaitingRequests waiting_{};
  EngineReport report_;
};

}  // namespace orrery
