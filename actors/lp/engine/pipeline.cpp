#include "lp/engine/pipeline.hpp"

#include <numeric>

namespace orrery {

Stage::Stage(std::span<const std::int64_t> layers, std::size_t index, Time link_latency)
    : link_latency_(link_latency) {
  for (std::size_t stage = 0; stage < layers.size(); ++stage) {
    layers_before_ += stage < index ? layers[stage] : 0;
    all_layers_ += layers[stage];
  }
  layers_through_ = layers_before_ + layers[index];
}

Time Stage::pass(const StageWork& work, Time now, Time on_host) {
  // Cut so that the stages' shares add up to the whole.
  const auto through = [&](std::int64_t layers) {
    return Time::from_ns(
        static_cast<std::int64_t>(__int128{work.in_layers.ns()} * layers / all_layers_));
  };
  const Time own = through(layers_through_) - through(layers_before_);
  started_at_ = std::max(now, free_at_);
  free_at_ = after(after(started_at_, own), is_last() ? work.in_head : on_host);
  return after(free_at_,
               is_last() ? Time() : work.per_hop - std::min(work.per_hop, link_latency_)) +
         link_latency_;
}

Pipeline::Pipeline(const EngineSettings& settings, const KvLayout& kv, const PricePlan& plan,
                   Recorder* recorder)
    : plan_(plan),
      recorder_(recorder),
      hops_(settings.pipeline_parallel_size - 1),
      scheduler_(std::make_unique<Scheduler>(settings, kv)),
      front_end_(settings.api_server_count),
      free_lanes_(settings.pipeline_parallel_size) {
  std::iota(free_lanes_.begin(), free_lanes_.end(), 0);
}

std::optional<Outcome> Pipeline::submit(const Request& request, Time now) {
  const std::optional<Outcome> rejection = scheduler_->rejection(request);
  if (!rejection) {
    front_end_.submit({request}, now, plan_);
  }
  return rejection;
}

void Pipeline::complete_step(Time now, std::vector<Ending>& ended) {
  const Step& step = in_flight_.front();
  for (const auto sequence : step.sampled) {
    if (sequence->last_token_at == Time()) {
      sequence->ending.first_token_at = now;
      if (recorder_ != nullptr) {
        recorder_->first_token(sequence->ending.request, now);
      }
    } else {
      report_.itl.add(now - sequence->last_token_at);
    }
    sequence->last_token_at = now;
  }
  for (const auto sequence : step.finishing) {
    if (recorder_ != nullptr) {
      recorder_->finish(*sequence, now);
    }
    ended.push_back(scheduler_->retire(sequence));
  }
  free_lanes_.push_back(step.lane);
  in_flight_.pop_front();
}

std::optional<Pipeline::Launch> Pipeline::launch_step(Time now, std::vector<Ending>& ended) {
  while (front_end_.next_ready_at() <= now) {
    FrontEnd::Arrival arrival = front_end_.take();
    scheduler_->enqueue(std::move(arrival.ending), arrival.ready_at);
  }
  if (free_lanes_.empty()) {
    return std::nullopt;
  }
  const Batch& batch = scheduler_->compose(free_lanes_.back());
  if (batch.empty()) {
    return in_flight_.empty() && scheduler_->unblock(ended) ? launch_step(now, ended)
                                                            : std::nullopt;
  }
  for (const auto sequence : batch.started) {
    sequence->ending.queue_time = now - sequence->queued_at;
    sequence->started_at = now;
  }
  Step& step = in_flight_.emplace_back(Step{free_lanes_.back(), batch.finishing, batch.finishing});
  scheduler_->list_decoding(step.lane, step.sampled);
  free_lanes_.pop_back();
  ++report_.steps;
  return price(batch);
}

Pipeline::Launch Pipeline::price(const Batch& batch) {
  const ByTerm<std::int64_t> before = report_.cost.ns_by_term;
  const Time whole = Time::from_ns(plan_.price_ns(batch.view(), report_.cost));
  const auto spent_on = [&](term::Index index) {
    return Time::from_ns(report_.cost.ns_by_term[index] - before[index]);
  };
  const Time sending = spent_on(term::pipeline_send);
  const Time on_host = spent_on(term::host) + spent_on(term::kv_load);
  const Time in_head = spent_on(term::lm_head) + spent_on(term::sampling);
  return {{whole - sending - on_host - in_head, in_head, Time::from_ns(sending.ns() / hops_)},
          on_host,
          batch.prefill_tokens(),
          batch.decodes.decode_requests};
}

EngineCounts Pipeline::counts(Time now) const {
  EngineCounts counts = scheduler_->counts();
  counts.waiting += front_end_.ready_by(now);
  return counts;
}

EngineSample Pipeline::sample(Time now) const {
  EngineSample sample = recorder_->sample(now, counts(now));
  add_token_gaps(report_.itl, sample);
  return sample;
}

Inspection Pipeline::inspect() const {
  Inspection now{scheduler_->describe(), report_.cost};
  now.state.set("in_front_end", front_end_.size())
      .set("steps", report_.steps)
      .set("steps_in_flight", in_flight_.size());
  return now;
}

EngineReport Pipeline::finish() {
  if (recorder_ != nullptr) {
    report_.sample = std::make_shared<const EngineSample>(sample(Time()));
  }
  report_.totals = scheduler_->counts().totals;
  return std::move(report_);
}

}  // namespace orrery
