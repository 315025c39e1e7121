#pragma once

#include <deque>

#include "lp/engine/executors/executor.hpp"
#include "lp/engine/front_end.hpp"

namespace orrery {

/// One replica in time: its front end, a scheduler for each data-parallel rank, and an executor.
///
/// It does nothing until it is asked to catch up. It looks at new requests and transfers only at a
/// *boundary*: a time at which a step ends, or an idle engine gets work.
class Engine {
 public:
  /// Every argument must outlive the engine. Engines of one thread that have no recorder may count
  /// token gaps in the same `gap_buckets`, and each reports what is there when it finishes.
  Engine(const EngineSettings& settings, const KvLayout& kv, const PricePlan& plan,
         Recorder* recorder = nullptr, Distribution* gap_buckets = nullptr);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // For each of these, every boundary before the present must have been passed, and none after.

  /// Takes a request from the network, unless it can never be served.
  std::optional<Outcome> submit(RequestProgress so_far, Time now);
  /// Says when a request's KV will have moved, in or out.
  void end_transfer(AttemptId attempt, Time at);
  /// The KV that it asked for will never come. Frees the request's blocks, and returns it.
  Request fail_transfer(AttemptId attempt, Time now);
  /// Of KV that comes in.
  void count_transfer(const Slice& transfer);
  /// The oldest step in a pipeline is back from the last stage.
  void on_step_back(Time now) { executor_->on_step_back(now); }
  /// Loses its steps in flight and its cache. Returns its requests, by id.
  std::vector<Request> abandon();

  /// Passes every boundary up to and including `time`.
  void advance_to(Time time, EngineNews& news);
  /// There is no news before this time, unless it is given more. Infinity if there is no work.
  Time quiet_until();

  /// The cost of the steps so far, but for those that it is fast-forwarding over.
  const CostTally& cost() const { return report_.cost; }
  /// As of `now`, before which it has passed every boundary.
  EngineCounts counts(Time now) const;
  /// Likewise. It needs a recorder.
  EngineSample sample(Time now) const;
  /// Its queues and KV as of the last boundary that it passed.
  Inspection inspect() const;
  EngineReport finish();
  void note(Footprint& footprint) const;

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
  /// When an arrival or a transfer could next change what a lone rank does.
  Time next_intake() const;
  void pass_boundary(Time now, EngineNews& news);

  const EngineSettings& settings_;
  const KvLayout& kv_;
  const PricePlan& plan_;
  Recorder* recorder_;
  Distribution* gap_buckets_;
  FrontEnd front_end_;
  Ranks ranks_;
  std::unique_ptr<Executor> executor_;
  /// In order of time.
  std::deque<TransferEnd> transfer_ends_;
  Time last_boundary_;
  EngineReport report_;
};

}  // namespace orrery
