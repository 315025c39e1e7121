#include "lp/engine/executors/pipelined.hpp"

#include <numeric>
#include <utility>

#include "lp/engine/executors/token_clock.hpp"

namespace orrery {

PipelinedExecutor::PipelinedExecutor(const Parts& parts, const EngineSettings& settings)
    : Executor(parts),
      hops_(settings.pipeline_parallel_size - 1),
      composes_ahead_(settings.async_scheduling),
      stream_steps_(steps_between_chunks(settings)),
      free_lanes_(settings.pipeline_parallel_size) {
  std::iota(free_lanes_.begin(), free_lanes_.end(), 0);
}

void PipelinedExecutor::on_step_back(Time now) {
  ++steps_back_;
  next_end_ = now;
}

void PipelinedExecutor::forget(std::size_t rank, SequenceRef sequence) {
  for (Step& step : in_flight_) {
    std::erase(step.sampled, sequence);
    std::erase(step.finishing, std::pair(&parts_.ranks[rank], sequence));
  }
}

void PipelinedExecutor::complete_step(Time now, EngineNews& news) {
  Step& step = in_flight_.front();
  for (const auto sequence : step.sampled) {
    if (sequence->last_token_at == Time()) {
      sequence->progress.first_token_at = now;
      if (parts_.recorder != nullptr) {
        parts_.recorder->first_token(sequence->request(), now);
      }
    } else if (++sequence->unsent_steps < stream_steps_) {
      continue;
    } else {
      gaps_.add(sequence->request(), now - sequence->last_token_at);
    }
    sequence->last_token_at = now;
    sequence->unsent_steps = 0;
  }
  for (const auto& [scheduler, sequence] : step.finishing) {
    if (sequence->unsent_steps > 0) {
      gaps_.add(sequence->request(), now - sequence->last_token_at);
    }
  }
  retire(step.finishing, now, news);
  if (composed_ahead_) {
    news.launches.push_back(*std::exchange(composed_ahead_, std::nullopt));
  } else {
    free_lanes_.push_back(step.lane);
  }
  in_flight_.pop_front();
  is_idle_ = in_flight_.empty();
  next_end_ = --steps_back_ > 0 ? now : Time::infinity();
}

void PipelinedExecutor::launch_steps(Time now, EngineNews& news) {
  for (; !free_lanes_.empty(); free_lanes_.pop_back()) {
    const std::optional<StageLaunch> launch = compose(free_lanes_.back(), now, news);
    if (!launch) {
      break;
    }
    news.launches.push_back(*launch);
  }
  if (composes_ahead_ && !is_idle_) {
    composed_ahead_ = compose(in_flight_.front().lane, now, news);
  }
}

std::optional<StageLaunch> PipelinedExecutor::compose(std::size_t lane, Time now,
                                                      EngineNews& news) {
  if (!compose_step(lane, now, now, news)) {
    return std::nullopt;
  }
  Step& step = in_flight_.emplace_back(Step{lane});
  for (const auto& scheduler : parts_.ranks) {
    scheduler->list_sampled(step.sampled);
  }
  const CostTally& cost = parts_.report.cost;
  const ByTerm<std::int64_t> before = cost.ns_by_term;
  const Time whole = take_step(step.finishing);
  const auto spent_on = [&](term::Index index) {
    return Time::from_ns(cost.ns_by_term[index] - before[index]);
  };
  const Time sending = spent_on(term::pipeline_send);
  const Time on_host = spent_on(term::host) + spent_on(term::kv_load);
  const Time in_head = spent_on(term::lm_head) + spent_on(term::sampling) + spent_on(term::draft);
  return {{{whole - sending - on_host - in_head, in_head, Time::from_ns(sending.ns() / hops_)},
           on_host,
           parts_.ranks.step().work}};
}

}  // namespace orrery
