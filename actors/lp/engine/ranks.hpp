#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "lp/engine/rank_rules.hpp"
#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

/// The schedulers of one replica's data-parallel ranks, which take every step together.
class Ranks {
 public:
  /// Both must outlive it.
  Ranks(const EngineSettings& settings, const KvLayout& kv, MakeOwnScheduling make_own = {});

  /// Ranks that hold nothing, on the same GPUs, which are as slow as before.
  Ranks restarted() const;

  std::size_t size() const { return schedulers_.size(); }
  Scheduler& operator[](std::size_t rank) const { return *schedulers_[rank]; }
  auto begin() const { return schedulers_.begin(); }
  auto end() const { return schedulers_.end(); }

  /// Takes the first of them, which is through the front end. It is seen at `now`.
  void enqueue(Sequences& arrivals, Time now);
  /// Whether a request that came now would have to wait for one that is waiting already.
  bool defers_arrivals() const { return is_plain_ && schedulers_[0]->defers_arrivals(); }
  /// Does nothing if no rank has the request.
  void end_transfer(AttemptId attempt, Time at);
  /// A lone rank may be shown late what arrived behind a request that was waiting already. Counts
  /// the wait of such a request until `now`.
  void count_unseen_wait(Time ready_at, Time now);
  /// See `Engine::abort`. It first calls `on_leave` with a request that a scheduler had.
  std::optional<RequestProgress> abort(
      AttemptId attempt, Time now, const std::function<void(std::size_t, SequenceRef)>& on_leave);
  void slow_down(std::optional<std::size_t> rank, double factor);
  double slowdown(std::size_t rank) const { return slowdowns_.empty() ? 1 : slowdowns_[rank]; }
  /// False only if no request waits to be admitted.
  bool may_have_waiting() const { return may_have_waiting_; }
  /// Adds every request that the ranks are yet to finish, or to hand on.
  void list_requests(std::vector<Request>& requests) const;
  EngineCounts counts() const;

  /// Has every rank compose its part of a step, which would start at `start`, and adds the KV that
  /// they ask for to `pulls`. Returns whether any has work.
  bool compose(std::size_t lane, Time now, Time start, std::vector<Pull>& pulls);
  /// Of the step that was composed last: the part that all ranks wait for.
  BatchView slowest_batch(const PricePlan& plan) const;

  /// The work in that step, over all ranks.
  struct Work {
    std::int64_t prefill_tokens = 0;
    std::int64_t decode_requests = 0;
    /// Beyond one token for each decode. One that runs past its request's end yields none.
    std::int64_t accepted_draft_tokens = 0;
  };
  /// What that step holds, over all ranks.
  struct Step {
    Work work;
    bool has_prompts = false;
    /// Whether any batch lists a request, and so needs a look. Most only decode.
    bool lists_requests = false;
    /// Whether a request will fail when the next step is composed.
    bool has_given_up = false;
  };
  const Step& step() const { return step_; }

  /// How many of the next steps, up to `limit`, are steady on every rank. See `Scheduler`.
  std::int64_t steady_steps(std::int64_t limit) const;
  /// Prices that many steady steps.
  void price_steady_steps(std::int64_t steps, const PricePlan& plan, DecodeRun& run) const;
  /// The work in one of them, counted from 0.
  Work steady_work(std::int64_t step) const;
  /// Does as `compose` would, for fewer steps than are steady.
  void skip(std::int64_t steps);

  void note(Footprint& footprint) const;

 private:
  /// Gives the requests that have no rank yet to those that take them.
  void deal();
  /// What the ranks agree on for the next step.
  Turn next_turn(std::size_t lane);
  /// Acts on the requests that a rank's batch lists.
  void note_requests(Scheduler& rank, Time now, Time start, std::vector<Pull>& pulls);
  void count_wait(Obstacle obstacle, Time from, Time until);

  const EngineSettings* settings_;
  std::vector<std::unique_ptr<Scheduler>> schedulers_;
  /// Whether there is one rank, and it has no drafts.
  bool is_plain_;
  bool takes_turns_ = false;
  /// Whether the last step left any request waiting. Those are counted in `waiting_`.
  bool has_left_waiting_ = false;
  bool may_have_waiting_ = false;
  Step step_;
  Time composed_at_;
  MakeOwnScheduling make_own_;
  /// By rank. Empty until one has been slow.
  std::vector<double> slowdowns_;
  RankDealer dealer_;
  /// By attempt: the rank whose KV is about to move, in or out.
  IdMap<Scheduler*> kv_holders_;
  WaitingRequests waiting_{};
  /// Only the waits.
  EngineTotals totals_;
};

}  // namespace orrery
