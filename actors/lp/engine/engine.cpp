#include "lp/engine/engine.hpp"

#include <algorithm>
#include <utility>

namespace orrery {
namespace {

// An arrival wastes the steps that were priced beyond it. This bounds the waste.
constexpr std::int64_t max_run_steps = 128;

}  // namespace

Engine::Engine(const EngineSettings& settings, const KvLayout& kv, const PricePlan& plan,
               Recorder* recorder, Distribution* gap_buckets)
    : settings_(settings),
      kv_(kv),
      plan_(plan),
      recorder_(recorder),
      gap_buckets_(recorder == nullptr ? gap_buckets : nullptr),
      front_end_(settings.api_server_count),
      depth_(settings.async_scheduling ? 2 : 1),
      has_runs_(settings.data_parallel_size == 1 &&
                settings.speculative.num_speculative_tokens == 0) {
  make_ranks();
}

void Engine::make_ranks() {
  ranks_.clear();
  for (std::int64_t rank = 0; rank < settings_.data_parallel_size; ++rank) {
    ranks_.push_back({std::make_unique<Scheduler>(settings_, kv_), TokenClock(gap_buckets_)});
  }
}

void Engine::close_ranks() {
  close_run();
  for (Rank& rank : ranks_) {
    report_.itl.merge(rank.token_clock.take_gaps());
    report_.totals.add(rank.scheduler->counts().totals);
  }
}

std::optional<Outcome> Engine::submit(Ending so_far, Time now) {
  const std::optional<Outcome> rejection = ranks_[0].scheduler->rejection(so_far.request);
  if (!rejection) {
    front_end_.submit(std::move(so_far), now, plan_);
  }
  return rejection;
}

void Engine::count_transfer(const Slice& transfer) {
  ++report_.totals.transfers;
  report_.totals.transferred_tokens += transfer.tokens;
  report_.totals.transfer_ns += (transfer.end - transfer.start).ns();
  if (recorder_ != nullptr) {
    recorder_->add(transfer);
  }
}

std::vector<Request> Engine::abandon() {
  std::vector<Request> requests;
  while (front_end_.size() > 0) {
    requests.push_back(front_end_.take().ending.request);
  }
  for (const Rank& rank : ranks_) {
    rank.scheduler->list_requests(requests);
  }
  std::ranges::sort(requests, {}, &Request::id);
  close_ranks();
  make_ranks();
  front_end_ = FrontEnd(settings_.api_server_count);
  transfer_ends_.clear();
  in_flight_ = {};
  in_flight_count_ = 0;
  last_end_ = {};
  return requests;
}

void Engine::advance_to(Time time, News& news) {
  while (next_boundary() <= time) {
    if (plan_run()) {
      skip_run(time);
    }
    if (const Time boundary = next_boundary(); boundary <= time) {
      pass_boundary(boundary, news);
    }
  }
}

Time Engine::next_boundary() const {
  return in_flight_count_ > 0 ? in_flight_[0].end
                              : std::min(front_end_.next_ready_at(), next_transfer_end());
}

void Engine::pass_boundary(Time now, News& news) {
  close_run();
  if (in_flight_count_ > 0) {
    for (const auto& [scheduler, sequence] : in_flight_[0].finishing) {
      if (recorder_ != nullptr) {
        recorder_->finish(*sequence, now);
      }
      news.ended.push_back(scheduler->retire(sequence));
    }
    in_flight_[0].finishing.clear();
    if (--in_flight_count_ > 0) {
      std::swap(in_flight_[0], in_flight_[1]);
    }
  }
  for (; next_transfer_end() <= now; transfer_ends_.pop_front()) {
    for (const Rank& rank : ranks_) {
      rank.scheduler->end_transfer(transfer_ends_.front().request_id);
    }
  }
  while (front_end_.next_ready_at() <= now) {
    FrontEnd::Arrival arrival = front_end_.take();
    least_loaded().enqueue(std::move(arrival.ending), arrival.ready_at);
  }
  while ((in_flight_count_ < depth_ && launch_step(now, news)) ||
         (in_flight_count_ == 0 && unblock(news))) {
  }
}

bool Engine::unblock(News& news) {
  return std::ranges::any_of(ranks_,
                             [&](Rank& rank) { return rank.scheduler->unblock(news.ended); });
}

Scheduler& Engine::least_loaded() {
  // vLLM's balancer counts a waiting request as four running ones.
  const auto load = [](const Rank& rank) {
    const EngineCounts counts = rank.scheduler->counts();
    return 4 * counts.waiting + counts.running;
  };
  return *(ranks_.size() == 1 ? ranks_.begin() : std::ranges::min_element(ranks_, {}, load))
              ->scheduler;
}

bool Engine::launch_step(Time now, News& news) {
  bool has_work = false;
  for (Rank& rank : ranks_) {
    const Batch& batch = *(rank.batch = &rank.scheduler->compose());
    rank.token_clock.interrupt(batch.interrupted);
    for (const auto sequence : batch.started) {
      sequence->ending.queue_time = sequence->ending.queue_time + (now - sequence->queued_at);
      sequence->started_at = now;
    }
    news.pulls.insert(news.pulls.end(), batch.pulls.begin(), batch.pulls.end());
    has_work = has_work || !batch.empty();
  }
  if (!has_work) {
    return false;
  }
  last_duration_ = Time::from_ns(plan_.price_ns(slowest_batch(), report_.cost));
  last_end_ = after(std::max(now, last_end_), last_duration_);
  ++report_.steps;
  Step& step = in_flight_[in_flight_count_++];
  step.end = last_end_;
  for (Rank& rank : ranks_) {
    rank.token_clock.step(*rank.batch, last_end_);
    for (const auto sequence : rank.batch->finishing) {
      step.finishing.emplace_back(rank.scheduler.get(), sequence);
    }
  }
  if (recorder_ != nullptr) {
    record_step();
  }
  return true;
}

void Engine::record_step() const {
  std::int64_t prefill_tokens = 0;
  std::int64_t decode_requests = 0;
  std::int64_t decoded_tokens = 0;
  for (const Rank& rank : ranks_) {
    decoded_tokens += rank.batch->decoded_tokens;
    prefill_tokens += rank.batch->prefill_tokens();
    decode_requests += rank.batch->decodes.decode_requests;
    for (const auto sequence : rank.batch->prefilled) {
      if (sequence->ending.first_token_at == last_end_) {
        recorder_->first_token(sequence->ending.request, last_end_);
      }
    }
  }
  recorder_->step(last_end_ - last_duration_, last_end_, prefill_tokens, decode_requests,
                  decoded_tokens - decode_requests);
}

BatchView Engine::slowest_batch() const {
  if (ranks_.size() == 1) {
    return ranks_[0].batch->view();
  }
  std::int64_t group_tokens = 0;
  for (const Rank& rank : ranks_) {
    group_tokens +=
        rank.batch->prefill_tokens() +
        rank.batch->decodes.decode_requests * (1 + settings_.speculative.num_speculative_tokens);
  }
  // A rank with no work steps too, for its experts' sake, but is never the slowest.
  BatchView slowest;
  std::int64_t longest_ns = -1;
  CostTally unused;
  for (const Rank& rank : ranks_) {
    BatchView view = rank.batch->view();
    view.group_tokens = group_tokens;
    if (const std::int64_t ns = rank.batch->empty() ? -1 : plan_.price_ns(view, unused);
        ns > longest_ns) {
      longest_ns = ns;
      slowest = view;
    }
  }
  return slowest;
}

Time Engine::next_intake() const {
  // Behind a head that is stuck, an arrival changes nothing; it is taken in at a later boundary.
  return std::min(
      ranks_[0].scheduler->defers_arrivals() ? Time::infinity() : front_end_.next_ready_at(),
      next_transfer_end());
}

bool Engine::plan_run() {
  if (has_run_) {
    return true;
  }
  const Time intake = next_intake();
  if (!has_runs_ || in_flight_count_ < depth_ || !ranks_[0].token_clock.are_all_at(last_end_) ||
      intake <= in_flight_[0].end || !in_flight_[0].finishing.empty() ||
      !in_flight_[depth_ - 1].finishing.empty()) {
    return false;
  }
  std::int64_t limit = max_run_steps;
  if (intake.is_finite()) {
    limit = std::min(limit, 2 + quotient((intake - in_flight_[0].end).ns(), last_duration_.ns()));
  }
  const std::int64_t steps = ranks_[0].scheduler->steady_steps(limit);
  if (steps == 0) {
    return false;
  }
  plan_.price_decode_run(ranks_[0].scheduler->next_steady_batch(), steps, run_);
  run_end_ = last_end_;
  for (const std::int64_t duration_ns : run_.durations_ns()) {
    run_end_ = run_end_ + Time::from_ns(duration_ns);
  }
  run_skipped_ = 0;
  has_run_ = run_end_ <= max_simulated_time;
  return has_run_;
}

void Engine::skip_run(Time time) {
  const std::span<const std::int64_t> durations_ns = run_.durations_ns();
  const Time stop_before = std::min(time + Time::from_ns(1), next_intake());
  const auto requests =
      static_cast<std::uint64_t>(ranks_[0].scheduler->next_steady_batch().decode_requests);
  const std::size_t first = run_skipped_;
  const Time start = last_end_;
  // No sum overflows: the run ends within the limit of simulated time.
  std::int64_t boundary_ns = in_flight_[0].end.ns();
  std::int64_t end_ns = start.ns();
  std::size_t next = first;
  for (; next + 1 < durations_ns.size() && boundary_ns < stop_before.ns(); ++next) {
    boundary_ns = end_ns + (depth_ == 1 ? durations_ns[next] : 0);
    end_ns += durations_ns[next];
  }
  if (next == first) {
    return;
  }
  run_skipped_ = next;
  in_flight_[0].end = Time::from_ns(boundary_ns);
  in_flight_[depth_ - 1].end = last_end_ = Time::from_ns(end_ns);
  const std::span<const std::int64_t> skipped_ns = durations_ns.subspan(first, next - first);
  ranks_[0].token_clock.steady_steps(skipped_ns, requests, last_end_);
  if (recorder_ != nullptr) {
    recorder_->steady_steps(start, skipped_ns, static_cast<std::int64_t>(requests));
  }
  const std::int64_t steps = std::ssize(skipped_ns);
  ranks_[0].scheduler->skip(steps);
  report_.steps += steps;
}

void Engine::close_run() {
  if (has_run_) {
    plan_.tally_decode_run(run_, run_skipped_, report_.cost);
    has_run_ = false;
  }
}

Time Engine::quiet_until() {
  // A decode pool may ask for a request's KV at any boundary.
  const auto has_waiting = [](const Rank& rank) { return rank.scheduler->has_waiting(); };
  if (in_flight_count_ == 0 ||
      (settings_.role == PoolRole::decode &&
       (front_end_.size() > 0 || std::ranges::any_of(ranks_, has_waiting)))) {
    return next_boundary();
  }
  if (!plan_run()) {
    return in_flight_[in_flight_[0].finishing.empty() ? in_flight_count_ - 1 : 0].end;
  }
  const Time intake = next_intake();
  if (!intake.is_finite()) {
    return run_end_;
  }
  // Only the steps that are composed before the intake are certain.
  Time boundary = in_flight_[0].end;
  Time end = last_end_;
  for (const std::int64_t duration_ns : run_.durations_ns().subspan(run_skipped_)) {
    if (boundary >= intake) {
      break;
    }
    const Time next_end = end + Time::from_ns(duration_ns);
    boundary = depth_ == 1 ? next_end : end;
    end = next_end;
  }
  return end;
}

EngineCounts Engine::counts(Time now) const {
  EngineCounts counts{.waiting = front_end_.ready_by(now), .totals = report_.totals};
  for (const Rank& rank : ranks_) {
    counts.add(rank.scheduler->counts());
  }
  return counts;
}

EngineSample Engine::sample(Time now) const {
  EngineSample sample = recorder_->sample(now, counts(now));
  add_token_gaps(report_.itl, sample);
  for (const Rank& rank : ranks_) {
    add_token_gaps(rank.token_clock.gaps(), sample);
  }
  return sample;
}

Inspection Engine::inspect() const {
  Inspection now{ranks_[0].scheduler->describe(), report_.cost};
  if (ranks_.size() > 1) {
    Node ranks = Node::list();
    for (const Rank& rank : ranks_) {
      ranks.append(rank.scheduler->describe());
    }
    now.state = Node::map({{"ranks", ranks}});
  }
  if (has_run_) {
    plan_.tally_decode_run(run_, run_skipped_, now.cost);
  }
  now.state.set("in_front_end", front_end_.size()).set("steps", report_.steps);
  return now;
}

void Engine::note(Footprint& footprint) const {
  // The report is last, and most of it is for paths that few steps take.
  footprint.add_bytes(this, sizeof *this - sizeof report_ + sizeof report_.steps);
  footprint.add(report_.cost.ns_by_term);
  footprint.add(report_.cost.steps_by_path[0]);
  footprint.add(report_.cost.ns_by_path[0]);
  footprint.add(ranks_[0]);
  footprint.add_items(run_.durations_ns());
  footprint.add_items(run_.device_ns());
  for (const Step& step : in_flight_) {
    footprint.add_items(step.finishing);
  }
  ranks_[0].scheduler->note(footprint);
}

EngineReport Engine::finish() {
  if (recorder_ != nullptr) {
    report_.sample = std::make_shared<const EngineSample>(sample(last_end_));
  }
  close_ranks();
  if (gap_buckets_ != nullptr) {
    report_.itl.add_buckets(std::exchange(*gap_buckets_, {}).buckets());
  }
  return std::move(report_);
}

}  // namespace orrery
