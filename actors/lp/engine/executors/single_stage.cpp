#include "lp/engine/executors/single_stage.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace orrery {
namespace {

// An arrival wastes the steps that were priced beyond it. This bounds the waste.
constexpr std::int64_t max_run_steps = 128;

}  // namespace

SingleStageExecutor::SingleStageExecutor(const Parts& parts, const EngineSettings& settings,
                                         Distribution* gap_buckets)
    : Executor(parts),
      token_clocks_(parts.ranks.size(), TokenClock(gap_buckets, steps_between_chunks(settings))),
      depth_(settings.steps_in_flight()),
      waits_for_launches_(settings.async_scheduling &&
                          settings.scheduler_rules.launches_in_scheduler_thread) {}

void SingleStageExecutor::complete_step(Time now, EngineNews& news) {
  if (in_flight_ == 1 && now < last_end_) {
    next_end_ = last_end_;  // Only its launch has ended.
    return;
  }
  stop_fast_forward();
  retire(finishing_[0], now, news);
  is_idle_ = --in_flight_ == 0;
  next_end_ = is_idle_ ? Time::infinity() : last_end_;
  if (!is_idle_) {
    std::swap(finishing_[0], finishing_[1]);
  }
}

void SingleStageExecutor::launch_steps(Time now, EngineNews& news) {
  while (in_flight_ < depth_ && now >= launched_at_ && launch_step(now, news)) {
  }
}

void SingleStageExecutor::forget(std::size_t rank, SequenceRef sequence) {
  for (Finishing& finishing : finishing_) {
    std::erase(finishing, std::pair(&parts_.ranks[rank], sequence));
  }
  std::erase(first_tokens_, sequence);
  token_clocks_[rank].forget(sequence);
}

bool SingleStageExecutor::launch_step(Time now, EngineNews& news) {
  const Ranks& ranks = parts_.ranks;
  const bool has_work = compose_step(0, now, std::max(now, last_end_), news);
  for (std::size_t rank = 0; ranks.step().lists_requests && rank < ranks.size(); ++rank) {
    if (const Batch& batch = ranks[rank].batch(); batch.lists_requests) {
      token_clocks_[rank].regroup(batch);
    }
  }
  if (!has_work) {
    return false;
  }
  last_duration_ = take_step(finishing_[in_flight_++]);
  last_end_ = after(std::max(now, last_end_), last_duration_);
  next_end_ = std::min(next_end_, last_end_);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    token_clocks_[rank].step(ranks[rank].batch(), last_end_);
  }
  if (parts_.recorder != nullptr) {
    record_step();
  }
  if (waits_for_launches_) {
    wait_for_launch(now);
  }
  return true;
}

void SingleStageExecutor::wait_for_launch(Time now) {
  const StepLaw& law = parts_.plan.law();
  const auto is_eager = [&](const auto& scheduler) {
    return scheduler->batch().prefill_tokens() > law.max_prefill_graph_tokens;
  };
  if (std::ranges::any_of(parts_.ranks, is_eager)) {
    launched_at_ = now + std::min(last_duration_, Time::from_seconds(law.eager_launch_s));
    next_end_ = in_flight_ == 1 ? launched_at_ : std::max(next_end_, launched_at_);
    for (std::size_t next = 0; in_flight_ == 2 && next < first_tokens_.size(); ++next) {
      first_tokens_[next]->progress.first_token_at = next_end_;
    }
  }
  if (in_flight_ == 2 && std::ranges::all_of(parts_.ranks, &Scheduler::holds_back_tokens)) {
    for (const auto sequence : first_tokens_) {
      sequence->progress.first_token_at = last_end_;
    }
    std::swap(finishing_[0], finishing_[1]);
    return;
  }
  first_tokens_.clear();
  for (const auto& scheduler : parts_.ranks) {
    std::ranges::copy_if(
        scheduler->batch().prefilled, std::back_inserter(first_tokens_),
        [&](SequenceRef one) { return one->progress.first_token_at == last_end_; });
  }
}

void SingleStageExecutor::record_step() const {
  for (const auto& scheduler : parts_.ranks) {
    for (const auto sequence : scheduler->batch().prefilled) {
      if (sequence->progress.first_token_at == last_end_) {
        parts_.recorder->first_token(sequence->request(), last_end_);
      }
    }
  }
  parts_.recorder->step(last_end_ - last_duration_, last_end_, parts_.ranks.step().work);
}

void SingleStageExecutor::record_steady_steps(Time start,
                                              std::span<const std::int64_t> durations_ns) const {
  const Ranks& ranks = parts_.ranks;
  if (ranks[0].settings().tokens_per_decode() == 1) {
    return parts_.recorder->steady_steps(start, durations_ns, ranks.steady_work(0).decode_requests);
  }
  for (std::int64_t step = 0; step < std::ssize(durations_ns); ++step) {
    const Time end = start + Time::from_ns(durations_ns[step]);
    parts_.recorder->step(std::exchange(start, end), end, ranks.steady_work(step));
  }
}

bool SingleStageExecutor::plan_run(Time intake) {
  if (has_run_) {
    return true;
  }
  return !parts_.streams && in_flight_ == depth_ && intake > next_end_ && finishing_[0].empty() &&
         finishing_[1].empty() && price_run(intake);
}

bool SingleStageExecutor::price_run(Time intake) {
  std::int64_t limit = max_run_steps;
  if (intake.is_finite()) {
    limit = std::min(limit, 2 + quotient((intake - next_end_).ns(), last_duration_.ns()));
  }
  const auto is_punctual = [&](const TokenClock& clock) { return clock.are_all_at(last_end_); };
  const std::int64_t steps = parts_.ranks.steady_steps(limit);
  if (steps == 0 || !std::ranges::all_of(token_clocks_, is_punctual)) {
    return false;
  }
  parts_.ranks.price_steady_steps(steps, parts_.plan, run_);
  run_end_ = last_end_ + Time::from_ns(run_.total_ns);
  run_steps_passed_ = 0;
  has_run_ = run_end_ <= max_simulated_time;
  return has_run_;
}

void SingleStageExecutor::fast_forward(Time time, Time intake) {
  if (!plan_run(intake)) {
    return;
  }
  const std::span<const std::int64_t> durations_ns = run_.durations_ns();
  const Time stop_before = std::min(time + Time::from_ns(1), intake);
  const std::size_t first = run_steps_passed_;
  const Time start = last_end_;
  // No sum overflows: the run ends within the limit of simulated time.
  std::size_t next = durations_ns.size() - 1;
  std::int64_t last_end_ns = run_end_.ns() - durations_ns.back();
  // Unless there is time for all of the run, each step is composed when the oldest in flight ends.
  if (last_end_ns >= stop_before.ns()) {
    last_end_ns = start.ns();
    std::int64_t next_end_ns = next_end_.ns();
    for (next = first; next + 1 < durations_ns.size() && next_end_ns < stop_before.ns(); ++next) {
      next_end_ns = last_end_ns + (depth_ == 1 ? durations_ns[next] : 0);
      last_end_ns += durations_ns[next];
    }
  }
  if (next == first) {
    return;
  }
  run_steps_passed_ = next;
  first_tokens_.clear();
  next_end_ = Time::from_ns(last_end_ns - (depth_ == 1 ? 0 : durations_ns[next - 1]));
  last_end_ = Time::from_ns(last_end_ns);
  Ranks& ranks = parts_.ranks;
  const std::span<const std::int64_t> passed_ns = durations_ns.subspan(first, next - first);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const DecodeSet& decoding = ranks[rank].decoding();
    token_clocks_[rank].steady_steps(passed_ns, decoding.size(), decoding.cohorts(), last_end_);
  }
  if (parts_.recorder != nullptr) {
    record_steady_steps(start, passed_ns);
  }
  ranks.skip(std::ssize(passed_ns));
  parts_.report.steps += std::ssize(passed_ns);
}

void SingleStageExecutor::stop_fast_forward() {
  add_pending_cost(parts_.report.cost);
  has_run_ = false;
}

void SingleStageExecutor::add_pending_cost(CostTally& cost) const {
  if (has_run_) {
    parts_.plan.tally_decode_run(run_, run_steps_passed_, cost);
  }
}

Time SingleStageExecutor::quiet_until(Time intake) {
  // Once it has composed a step with the intake, it can often see far ahead. So it goes no further.
  if (!plan_run(intake)) {
    const bool is_quiet = finishing_[0].empty() && !parts_.ranks.step().has_given_up;
    return is_quiet && intake > next_end_ ? last_end_ : next_end_;
  }
  if (!intake.is_finite()) {
    return run_end_;
  }
  Time composed_at = next_end_;
  Time end = last_end_;
  for (const std::int64_t duration_ns : run_.durations_ns().subspan(run_steps_passed_)) {
    if (composed_at >= intake) {
      break;
    }
    const Time later_end = end + Time::from_ns(duration_ns);
    composed_at = depth_ == 1 ? later_end : end;
    end = later_end;
  }
  return composed_at >= intake ? composed_at : end;
}

std::vector<const TokenGaps*> SingleStageExecutor::token_gaps() const {
  std::vector<const TokenGaps*> gaps;
  gaps.reserve(token_clocks_.size());
  for (const TokenClock& clock : token_clocks_) {
    gaps.push_back(&clock.gaps());
  }
  return gaps;
}

void SingleStageExecutor::note(Footprint& footprint) const {
  footprint.add(*this);
  token_clocks_[0].note(footprint);
  footprint.add_items(run_.durations_ns());
  for (const Finishing& finishing : finishing_) {
    footprint.add_items(finishing);
  }
}

}  // namespace orrery
