#pragma once

#include <deque>

#include "lp/engine/front_end.hpp"
#include "lp/engine/recorder.hpp"
#include "lp/engine/scheduler.hpp"
#include "lp/engine/token_clock.hpp"
#include "lp/report.hpp"

namespace orrery {

/// One replica in time: a front-end queue, a scheduler for each data-parallel rank, and the steps
/// in flight, which all ranks take together.
///
/// It does nothing until it is asked to catch up, and then passes over runs of decode steps
/// without composing them. A *boundary* is a time at which a step ends or an idle engine gets work.
class Engine {
 public:
  /// What others must be told of.
  struct News {
    /// In a prefill pool, those whose prompt is done.
    std::vector<Ending> ended;
    std::vector<Pull> pulls;

    bool empty() const { return ended.empty() && pulls.empty(); }
  };

  /// Every argument must outlive the engine. Engines of one thread
  /// that have no recorder may count token gaps in the same buckets, and each reports what is
  /// there.
  Engine(const EngineSettings& settings, const KvLayout& kv, const PricePlan& plan,
         Recorder* recorder = nullptr, Distribution* gap_buckets = nullptr);

  /// Takes a request from the network, unless it can never be served.
  /// Every boundary before `now` must have been passed, and none after.
  std::optional<Outcome> submit(Ending so_far, Time now);
  /// Likewise, says when a request's KV will have moved. Transfers end in order.
  void end_transfer(std::uint64_t request_id, Time at) {
    transfer_ends_.push_back({request_id, at});
  }
  /// Of KV that comes in.
  void count_transfer(const Slice& transfer);
  /// Loses its steps in flight and its cache. Returns its requests, by id.
  std::vector<Request> abandon();

  /// Passes every boundary up to and including `time`.
  void advance_to(Time time, News& news);

  /// There is no news before this time, unless it is given more. Infinity if there is no work.
  Time quiet_until();

  /// The cost of the steps so far; a run of decode steps is added when it is over.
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
  struct Rank {
    std::unique_ptr<Scheduler> scheduler;
    TokenClock token_clock;
    /// Of the step being launched.
    const Batch* batch = nullptr;
  };
  struct Step {
    Time end;
    std::vector<std::pair<Scheduler*, SequenceRef>> finishing;
  };
  struct TransferEnd {
    std::uint64_t request_id = 0;
    Time at;
  };

  void make_ranks();
  /// Adds what the ranks have done to the report.
  void close_ranks();
  Time next_transfer_end() const {
    return transfer_ends_.empty() ? Time::infinity() : transfer_ends_.front().at;
  }
  Time next_boundary() const;
  void pass_boundary(Time now, News& news);
  Scheduler& least_loaded();
  bool launch_step(Time now, News& news);
  bool unblock(News& news);
  void record_step() const;
  /// The batch of the rank that the others wait for.
  BatchView slowest_batch() const;
  /// When an arrival or a transfer could next change what the scheduler does.
  Time next_intake() const;
  bool plan_run();
  void skip_run(Time time);
  void close_run();

  const EngineSettings& settings_;
  const KvLayout& kv_;
  const PricePlan& plan_;
  Recorder* recorder_;
  Distribution* gap_buckets_;
  std::vector<Rank> ranks_;
  FrontEnd front_end_;
  std::deque<TransferEnd> transfer_ends_;

  /// Under async scheduling a step is composed while the one before runs, so two are in flight.
  std::size_t depth_;
  std::array<Step, 2> in_flight_;
  std::size_t in_flight_count_ = 0;
  /// The end of the latest step composed.
  Time last_end_;
  Time last_duration_;

  /// Only one rank that gains one token a step has runs.
  bool has_runs_;
  /// The next steps, priced ahead for as long as they only decode. The last is never skipped.
  DecodeRun run_;
  bool has_run_ = false;
  std::size_t run_skipped_ = 0;
  Time run_end_;

  EngineReport report_;
};

}  // namespace orrery
