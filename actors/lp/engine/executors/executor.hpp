#pragma once

#include "lp/engine/executors/sampled_tokens.hpp"
#include "lp/engine/news.hpp"
#include "lp/engine/recorder.hpp"
#include "lp/report.hpp"

namespace orrery {

/// Runs the steps that a replica's ranks compose, and so decides when each ends.
class Executor {
 public:
  /// The engine's other parts, which outlive the executor.
  struct Parts {
    Ranks& ranks;
    const PricePlan& plan;
    /// Takes the count and the cost of the steps.
    EngineReport& report;
    /// Null unless somebody is watching.
    Recorder* recorder = nullptr;
    /// Whether each step's tokens are news.
    bool streams = false;
  };

  explicit Executor(const Parts& parts) : parts_(parts) {}
  virtual ~Executor() = default;

  bool is_idle() const { return is_idle_; }
  /// When the oldest step in flight ends. Infinity while that is not known.
  Time next_end() const { return next_end_; }

  /// How many steps were composed after the last that had a prompt.
  std::int64_t steps_since_prompt() const { return parts_.report.steps - last_prompt_step_; }

  /// Ends that step, and retires the requests that it finishes.
  virtual void complete_step(Time now, EngineNews& news) = 0;
  /// Composes and starts steps for as long as there is work, and room for them.
  virtual void launch_steps(Time now, EngineNews& news) = 0;
  /// The oldest step that was given to the first stage of a pipeline is back from the last.
  virtual void on_step_back(Time /*now*/) {}
  /// The request has left its rank, and the steps in flight yield nothing for it.
  virtual void forget(std::size_t rank, SequenceRef sequence) = 0;

  // An executor may fast-forward: pass over steps that only decode, without composing them.
  // `intake` is when the ranks will next be given something.

  /// Passes over some of the steps that end by `time`.
  virtual void fast_forward(Time /*time*/, Time /*intake*/) {}
  /// Drops what it had foreseen of the next steps.
  virtual void stop_fast_forward() {}
  /// No step finishes a request before this time.
  virtual Time quiet_until(Time /*intake*/) { return next_end_; }
  /// Adds the cost of the steps that were passed over, and are not in the report yet.
  virtual void add_pending_cost(CostTally& /*cost*/) const {}

  /// The gaps between the tokens of a request, together or for each rank.
  virtual std::vector<const TokenGaps*> token_gaps() const = 0;
  virtual void describe(Node& /*state*/) const {}
  virtual void note(Footprint& /*footprint*/) const {}

 protected:
  /// The requests for which a step yields the last token.
  using Finishing = std::vector<std::pair<Scheduler*, SequenceRef>>;

  /// Has the ranks compose a step that would start at `start`. Returns whether any has work.
  bool compose_step(std::size_t lane, Time now, Time start, EngineNews& news) const {
    const bool has_work = parts_.ranks.compose(lane, now, start, news.pulls);
    if (parts_.ranks.step().lists_requests) {
      for (const auto& scheduler : parts_.ranks) {
        announce(scheduler->batch(), now, news);
      }
    }
    return has_work;
  }
  /// Prices the step that was composed last, and lists the requests that it finishes.
  Time take_step(Finishing& finishing) {
    ++parts_.report.steps;
    is_idle_ = false;
    const Ranks::Step& step = parts_.ranks.step();
    last_prompt_step_ = step.has_prompts ? parts_.report.steps : last_prompt_step_;
    if (step.lists_requests) {
      for (const auto& scheduler : parts_.ranks) {
        for (const auto sequence : scheduler->batch().finishing) {
          finishing.emplace_back(scheduler.get(), sequence);
        }
      }
    }
    if (parts_.streams) {
      tokens_in_flight_.push_back(sampled_tokens(parts_.ranks));
    }
    return Time::from_ns(
        parts_.plan.price_ns(parts_.ranks.slowest_batch(parts_.plan), parts_.report.cost));
  }
  /// The oldest step in flight has ended.
  void retire(Finishing& finishing, Time now, EngineNews& news) {
    if (parts_.streams) {
      news.tokens.insert(news.tokens.end(), tokens_in_flight_[0].begin(),
                         tokens_in_flight_[0].end());
      tokens_in_flight_.erase(tokens_in_flight_.begin());
    }
    for (const auto& [scheduler, sequence] : finishing) {
      if (sequence->phase == Sequence::Phase::waiting) {
        continue;  // It was preempted, and the scheduler drops this token.
      }
      if (parts_.recorder != nullptr) {
        parts_.recorder->finish(*sequence, now);
      }
      scheduler->retire(sequence, news.ended);
    }
    finishing.clear();
  }

  Parts parts_;
  std::int64_t last_prompt_step_ = 0;
  bool is_idle_ = true;
  Time next_end_ = Time::infinity();

 private:
  /// Tells of the requests that fail before a step, and of those that bring their first token.
  void announce(const Batch& batch, Time now, EngineNews& news) const {
    for (const RequestProgress& ending : batch.failed) {
      news.ended.push_back(ending);
    }
    for (const auto sequence : batch.adopted) {
      if (parts_.recorder != nullptr) {
        parts_.recorder->first_token(sequence->request(), now);
      }
      if (parts_.streams) {
        news.tokens.push_back(token_count(*sequence, 1));
      }
    }
  }

  /// By step, oldest first.
  std::vector<Tokens> tokens_in_flight_;
};

}  // namespace orrery
