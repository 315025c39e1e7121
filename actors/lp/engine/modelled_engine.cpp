#include "lp/engine/modelled_engine.hpp"

#include <algorithm>
#include <utility>

#include "base/invariant.hpp"
#include "lp/engine/executors/pipelined.hpp"
#include "lp/engine/executors/single_stage.hpp"

namespace orrery {

ModelledEngine::ModelledEngine(const EngineSettings& settings, const KvLayout& kv,
                               const PricePlan& plan, Recorder* recorder, Distribution* gap_buckets,
                               const MakeOwnScheduling& own_scheduling)
    : settings_(settings),
      plan_(plan),
      recorder_(recorder),
      gap_buckets_(recorder == nullptr ? gap_buckets : nullptr),
      front_end_(settings.api_server_count),
      ranks_(settings, kv, own_scheduling),
      executor_(make_executor()) {}

std::unique_ptr<Executor> ModelledEngine::make_executor() {
  const Executor::Parts parts{ranks_, plan_, report_, recorder_, streams_};
  if (settings_.pipeline_parallel_size > 1) {
    return std::make_unique<PipelinedExecutor>(parts, settings_);
  }
  return std::make_unique<SingleStageExecutor>(parts, settings_, gap_buckets_);
}

void ModelledEngine::stream_tokens() {
  streams_ = true;
  executor_ = make_executor();
}

void ModelledEngine::close_books() {
  executor_->stop_fast_forward();
  for (const TokenGaps* gaps : executor_->token_gaps()) {
    report_.itl.merge(*gaps);
  }
  report_.totals.add(ranks_.counts().totals);
}

std::optional<Outcome> ModelledEngine::submit(RequestProgress&& so_far, Time now) {
  const std::optional<Outcome> rejection =
      rejection_of(so_far.request, settings_, ranks_[0].kv().layout());
  if (!rejection) {
    front_end_.submit(std::move(so_far), now, settings_, plan_);
  }
  return rejection;
}

std::optional<RequestProgress> ModelledEngine::abort(AttemptId attempt, Time now) {
  std::optional<RequestProgress> progress;
  if (std::optional<Sequence> arrival = remove_arrival(front_end_.queue(), attempt)) {
    ranks_.count_unseen_wait(arrival->queued_at, now);
    progress = std::move(arrival->progress);
  } else {
    progress = ranks_.abort(attempt, now, [&](std::size_t rank, SequenceRef sequence) {
      executor_->forget(rank, sequence);
    });
  }
  if (progress) {
    // This finds no request, but has the ranks look at what is now free.
    executor_->stop_fast_forward();
    end_transfer(attempt, now);
    if (settings_.role == PoolRole::decode) {
      progress->prefilled_tokens = static_cast<std::int32_t>(progress->request.input_tokens);
    }
  }
  return progress;
}

void ModelledEngine::slow_down(std::optional<std::size_t> rank, double factor) {
  executor_->stop_fast_forward();
  ranks_.slow_down(rank, factor);
}

void ModelledEngine::end_transfer(AttemptId attempt, Time at) {
  const bool is_last = transfer_ends_.empty() || transfer_ends_.back().at <= at;
  transfer_ends_.insert(is_last
                            ? transfer_ends_.end()
                            : std::ranges::upper_bound(transfer_ends_, at, {}, &TransferEnd::at),
                        {attempt, at});
}

Request ModelledEngine::fail_transfer(AttemptId attempt, Time now) {
  executor_->stop_fast_forward();
  // This finds no request, but has the ranks look at the blocks that are now free.
  end_transfer(attempt, now);
  for (const auto& scheduler : ranks_) {
    if (std::optional<Request> request = scheduler->fail_transfer(attempt)) {
      return std::move(*request);
    }
  }
  throw InvariantError("an engine was refused KV that it had not asked for");
}

void ModelledEngine::count_transfer(const Slice& transfer) {
  add_transfer(transfer, report_.totals, recorder_);
}

std::vector<Request> ModelledEngine::abandon() {
  std::vector<Request> requests;
  for (const Sequence& arrival : front_end_.queue()) {
    requests.push_back(arrival.request());
  }
  ranks_.list_requests(requests);
  std::ranges::sort(requests, {}, &Request::id);
  close_books();
  front_end_ = FrontEnd(settings_.api_server_count);
  ranks_ = ranks_.restarted();
  executor_ = make_executor();
  transfer_ends_.clear();
  return requests;
}

void ModelledEngine::advance_to(Time time, EngineNews& news) {
  while (next_boundary() <= time) {
    executor_->fast_forward(time, next_intake());
    if (const Time boundary = next_boundary(); boundary <= time) {
      pass_boundary(boundary, news);
    }
  }
}

void ModelledEngine::pass_boundary(Time now, EngineNews& news) {
  last_boundary_ = now;
  if (!executor_->is_idle()) {
    executor_->complete_step(now, news);
  }
  for (; next_transfer_end() <= now; transfer_ends_.pop_front()) {
    ranks_.end_transfer(transfer_ends_.front().attempt, transfer_ends_.front().at);
  }
  const auto has_arrivals = [&] { return front_end_.next_ready_at() <= now; };
  const auto unblock = [&](const auto& scheduler) { return scheduler->unblock(news.ended); };
  // The scheduler looks for requests after a prompt, every so many decode steps, and when idle.
  bool looks = settings_.scheduler_recv_interval == 1 ||
               executor_->steps_since_prompt() % settings_.scheduler_recv_interval == 0;
  do {
    while (looks && has_arrivals()) {
      ranks_.enqueue(front_end_.queue(), now);
    }
    executor_->launch_steps(now, news);
    looks = true;
  } while (executor_->is_idle() && (has_arrivals() || std::ranges::any_of(ranks_, unblock)));
}

Time ModelledEngine::next_intake() const {
  // An arrival that can change nothing yet is taken in at a later boundary, if each is as good.
  const bool defers = ranks_.defers_arrivals() && settings_.scheduler_recv_interval == 1;
  return std::min(defers ? Time::infinity() : front_end_.next_ready_at(), next_transfer_end());
}

Time ModelledEngine::quiet_until() {
  // A decode pool may ask for a request's KV at any boundary.
  const bool may_pull =
      settings_.role == PoolRole::decode && (front_end_.size() > 0 || ranks_.may_have_waiting());
  return executor_->is_idle() || may_pull || streams_ ? next_boundary()
                                                      : executor_->quiet_until(next_intake());
}

EngineCounts ModelledEngine::counts(Time now) const {
  EngineCounts counts{.waiting = front_end_.ready_by(now), .totals = report_.totals};
  counts.add(ranks_.counts());
  return counts;
}

EngineSample ModelledEngine::sample(Time now) const {
  EngineSample sample = recorder_->sample(now, counts(now));
  add_token_gaps(report_.itl, sample);
  for (const TokenGaps* gaps : executor_->token_gaps()) {
    add_token_gaps(*gaps, sample);
  }
  return sample;
}

Inspection ModelledEngine::inspect() const {
  Inspection now{ranks_[0].describe(), report_.cost};
  if (ranks_.size() > 1) {
    Node ranks = Node::list();
    for (const auto& scheduler : ranks_) {
      ranks.append(scheduler->describe());
    }
    now.state = Node::map({{"ranks", ranks}});
  }
  executor_->add_pending_cost(now.cost);
  now.state.set("in_front_end", front_end_.size()).set("steps", report_.steps);
  executor_->describe(now.state);
  return now;
}

void ModelledEngine::note(Footprint& footprint) const {
  // The report is last, and most of it is for paths that few steps take.
  footprint.add_bytes(this, sizeof *this - sizeof report_ + sizeof report_.steps);
  footprint.add(report_.cost.ns_by_term);
  footprint.add(report_.cost.steps_by_path[0]);
  footprint.add(report_.cost.ns_by_path[0]);
  executor_->note(footprint);
  ranks_.note(footprint);
  if (front_end_.size() > 0) {
    footprint.add(front_end_.queue().front());
  }
}

EngineReport ModelledEngine::finish() {
  if (recorder_ != nullptr) {
    report_.sample = std::make_shared<const EngineSample>(sample(last_boundary_));
  }
  close_books();
  if (gap_buckets_ != nullptr) {
    report_.itl.first.add_buckets(std::exchange(*gap_buckets_, {}).buckets());
  }
  return std::move(report_);
}

}  // namespace orrery
