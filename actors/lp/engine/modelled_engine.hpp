#pragma once

#include <deque>

#include "lp/engine/engine.hpp"
#include "lp/engine/executors/executor.hpp"
#include "lp/engine/front_end.hpp"

namespace orrery {

/// A front end, a scheduler for each data-parallel rank, and an executor.
class ModelledEngine final : public Engine {
 public:
  /// Every argument must outlive the engine. Engines of one thread that have no recorder may count
  /// token gaps in the same `gap_buckets`, and each reports what is there when it finishes.
  ModelledEngine(const EngineSettings& settings, const KvLayout& kv, const PricePlan& plan,
                 Recorder* recorder = nullptr, Distribution* gap_buckets = nullptr,
                 const MakeOwnScheduling& own_scheduling = {});
  ModelledEngine(const ModelledEngine&) = delete;
  ModelledEngine& operator=(const ModelledEngine&) = delete;

  void stream_tokens() override;
  std::optional<Outcome> submit(RequestProgress&& so_far, Time now) override;
  std::optional<RequestProgress> abort(AttemptId attempt, Time now) override;
  void slow_down(std::optional<std::size_t> rank, double factor) override;
  void end_transfer(AttemptId attempt, Time at) override;
  Request fail_transfer(AttemptId attempt, Time now) override;
  void count_transfer(const Slice& transfer) override;
  void on_step_back(Time now) override { executor_->on_step_back(now); }
  std::vector<Request> abandon() override;
  void advance_to(Time time, EngineNews& news) override;
  Time quiet_until() override;
  const CostTally& cost() const override { return report_.cost; }
  EngineCounts counts(Time now) const override;
  EngineSample sample(Time now) const override;
  Inspection inspect() const override;
  EngineReport finish() override;
  void note(Footprint& footprint) const override;

 private:
  struct TransferEnd {
    AttemptId attempt = 0;
    Time at;
  };

  std::unique_ptr<Executor> make_executor();
  /// Adds to the report what the ranks and the executor have counted themselves.
  void close_books();
  Time next_transfer_end() const {
    return transfer_ends_.empty() ? Time::infinity() : transfer_ends_.front().at;
  }
  Time next_boundary() const {
    return executor_->is_idle() ? std::min(front_end_.next_ready_at(), next_transfer_end())
                                : executor_->next_end();
  }
  /// When an arrival or a transfer could next change what the ranks do.
  Time next_intake() const;
  void pass_boundary(Time now, EngineNews& news);

  const EngineSettings& settings_;
  const PricePlan& plan_;
  Recorder* recorder_;
  Distribution* gap_buckets_;
  bool streams_ = false;
  FrontEnd front_end_;
  Ranks ranks_;
  std::unique_ptr<Executor> executor_;
  /// In order of time.
  std::deque<TransferEnd> transfer_ends_;
  Time last_boundary_;
  EngineReport report_;
};

}  // namespace orrery
