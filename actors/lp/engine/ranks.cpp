#include "lp/engine/ranks.hpp"

#include <algorithm>
#include <utility>

namespace orrery {
namespace {

std::size_t index_of(Obstacle obstacle) {
  return static_cast<std::size_t>(obstacle);
}

}  // namespace

Ranks::Ranks(const EngineSettings& settings, const KvLayout& kv, MakeOwnScheduling make_own)
    : settings_(&settings),
      is_plain_(settings.data_parallel_size == 1 && settings.tokens_per_decode() == 1),
      make_own_(std::move(make_own)) {
  while (std::ssize(schedulers_) < settings.data_parallel_size) {
    schedulers_.push_back(
        std::make_unique<Scheduler>(settings, kv, make_own_ ? make_own_() : nullptr));
  }
  takes_turns_ = schedulers_[0]->policy().takes_turns(settings);
}

Ranks Ranks::restarted() const {
  Ranks fresh(*settings_, schedulers_[0]->kv().layout(), make_own_);
  fresh.slowdowns_ = slowdowns_;
  return fresh;
}

void Ranks::enqueue(Sequences& arrivals, Time now) {
  may_have_waiting_ = true;
  const std::optional<std::size_t> rank = size() == 1 ? 0 : arrivals.front().request().rank;
  if (!rank) {
    return dealer_.take_first(arrivals);
  }
  count_unseen_wait(arrivals.front().queued_at, now);
  schedulers_.at(*rank)->enqueue(arrivals);
}

void Ranks::end_transfer(AttemptId attempt, Time at) {
  if (const std::optional<Scheduler*> holder = extract(kv_holders_, attempt)) {
    (*holder)->end_transfer(attempt, at);
  }
}

void Ranks::count_unseen_wait(Time ready_at, Time now) {
  if (size() == 1 && ready_at < now && schedulers_[0]->obstacle() != Obstacle::none) {
    count_wait(schedulers_[0]->obstacle(), std::max(ready_at, composed_at_), now);
  }
}

std::optional<RequestProgress> Ranks::abort(
    AttemptId attempt, Time now, const std::function<void(std::size_t, SequenceRef)>& on_leave) {
  for (std::size_t rank = 0; rank < size(); ++rank) {
    Scheduler& scheduler = *schedulers_[rank];
    const std::int64_t waited = scheduler.waiting_requests();
    Sequences gone = scheduler.abort(attempt);
    if (gone.empty()) {
      continue;
    }
    on_leave(rank, gone.begin());
    if (std::int64_t& alike = waiting_[index_of(scheduler.obstacle())];
        alike > 0 && scheduler.waiting_requests() < waited) {
      --alike;
      count_wait(scheduler.obstacle(), composed_at_, now);
    }
    RequestProgress& progress = gone.front().progress;
    // Its first token may be in a step that has not ended.
    progress.first_token_at = progress.first_token_at < now ? progress.first_token_at : Time();
    return std::move(progress);
  }
  std::optional<Sequence> arrival = remove_arrival(dealer_.queue, attempt);
  return arrival ? std::optional(std::move(arrival->progress)) : std::nullopt;
}

void Ranks::slow_down(std::optional<std::size_t> rank, double factor) {
  slowdowns_.resize(size(), 1);
  if (rank) {
    slowdowns_.at(*rank) = factor;
  } else {
    std::ranges::fill(slowdowns_, factor);
  }
}

void Ranks::deal() {
  dealer_.deal(
      *settings_,
      [&](std::size_t index) {
        const Scheduler& rank = *schedulers_[index];
        return RankLoad{rank.waiting_requests(), rank.running_requests(), rank.input_tokens()};
      },
      [&](std::size_t rank) { schedulers_[rank]->enqueue(dealer_.queue); });
}

void Ranks::list_requests(std::vector<Request>& requests) const {
  for (const Sequence& arrival : dealer_.queue) {
    requests.push_back(arrival.request());
  }
  for (const auto& scheduler : schedulers_) {
    scheduler->list_requests(requests);
  }
}

EngineCounts Ranks::counts() const {
  EngineCounts counts{.waiting = std::ssize(dealer_.queue), .totals = totals_};
  for (const auto& scheduler : schedulers_) {
    counts.add(scheduler->counts());
  }
  return counts;
}

void Ranks::count_wait(Obstacle obstacle, Time from, Time until) {
  WaitingRequests one{};
  one[index_of(obstacle)] = 1;
  count_waits(one, from, until, settings_->role, totals_);
}

Turn Ranks::next_turn(std::size_t lane) {
  RanksOutlook outlook;
  for (const auto& scheduler : schedulers_) {
    scheduler->add_outlook(lane, outlook);
  }
  return schedulers_[0]->policy().next_turn(outlook, *settings_);
}

bool Ranks::compose(std::size_t lane, Time now, Time start, std::vector<Pull>& pulls) {
  if (std::exchange(has_left_waiting_, false)) {
    count_waits(std::exchange(waiting_, {}), composed_at_, now, settings_->role, totals_);
  }
  composed_at_ = now;
  if (!dealer_.queue.empty()) {
    deal();
  }
  for (std::size_t rank = 0; make_own_ && rank < size(); ++rank) {
    schedulers_[rank]->prepare_own_step(now);
  }
  const Turn turn = takes_turns_ ? next_turn(lane) : Turn::free;
  step_ = {};
  may_have_waiting_ = !dealer_.queue.empty();
  // The shared queue waits for whatever keeps the ranks from taking more.
  Obstacle shared_obstacle = Obstacle::seats;
  for (const auto& scheduler : schedulers_) {
    const Batch& batch = scheduler->compose(lane, turn);
    step_.work.decode_requests += batch.decode_requests();
    step_.work.accepted_draft_tokens += batch.decoded_tokens - batch.decode_requests();
    step_.has_given_up = step_.has_given_up || scheduler->has_given_up();
    may_have_waiting_ = may_have_waiting_ || scheduler->has_waiting();
    if (batch.lists_requests) {
      note_requests(*scheduler, now, start, pulls);
    }
    if (scheduler->obstacle() != Obstacle::none) {
      shared_obstacle = scheduler->obstacle();
      waiting_[index_of(shared_obstacle)] += scheduler->waiting_requests();
      has_left_waiting_ = true;
    }
  }
  if (!dealer_.queue.empty()) {
    waiting_[index_of(shared_obstacle)] += std::ssize(dealer_.queue);
    has_left_waiting_ = true;
  }
  return step_.has_prompts || step_.work.decode_requests > 0;
}

void Ranks::note_requests(Scheduler& rank, Time now, Time start, std::vector<Pull>& pulls) {
  const Batch& batch = rank.batch();
  step_.lists_requests = true;
  step_.has_prompts = step_.has_prompts || !batch.prefills.empty();
  step_.work.prefill_tokens += batch.prefill_tokens();
  for (const auto sequence : batch.started) {
    note_start(*sequence, settings_->role, now, start);
  }
  for (const auto sequence : batch.adopted) {
    sequence->progress.first_token_at = sequence->last_token_at = now;
  }
  for (const Pull& pull : batch.pulls) {
    pulls.push_back(pull);
    kv_holders_[pull.attempt] = &rank;
  }
  if (settings_->role == PoolRole::prefill) {
    for (const auto sequence : batch.finishing) {
      kv_holders_[sequence->request().attempt_id()] = &rank;
    }
  }
}

BatchView Ranks::slowest_batch(const PricePlan& plan) const {
  const auto view_of = [&](std::size_t rank) {
    BatchView view = schedulers_[rank]->batch().view();
    view.slowdown = slowdown(rank);
    return view;
  };
  if (size() == 1) {
    return view_of(0);
  }
  const Work& all = step_.work;
  const std::int64_t group_tokens =
      all.prefill_tokens + all.decode_requests * settings_->tokens_per_decode();
  return slowest_part(size(), view_of, group_tokens, plan);
}

std::int64_t Ranks::steady_steps(std::int64_t limit) const {
  if (is_plain_) {
    // Waits count against what the last composed step lacked, so that step must be like the rest.
    const bool is_unlike = has_left_waiting_ && step_.lists_requests;
    return schedulers_[0]->decoding_requests() == 0 || is_unlike
               ? 0
               : schedulers_[0]->steady_steps(limit);
  }
  // A policy's word that it keeps its batch does not reckon with drafts, or with other ranks.
  if (has_left_waiting_ || !dealer_.queue.empty() || step_.work.decode_requests == 0) {
    return 0;
  }
  for (auto scheduler = begin(); scheduler != end() && limit > 0; ++scheduler) {
    limit = (*scheduler)->has_queued() ? 0 : (*scheduler)->steady_steps(limit);
  }
  return limit;
}

void Ranks::price_steady_steps(std::int64_t steps, const PricePlan& plan, DecodeRun& run) const {
  const auto view_of = [&](std::size_t rank) {
    BatchView view = schedulers_[rank]->next_steady_batch();
    view.slowdown = slowdown(rank);
    return view;
  };
  if (is_plain_) {
    return plan.price_decode_run(view_of(0), steps, run);
  }
  run.contexts.assign(steps, {});
  std::int64_t group_tokens = 0;
  for (const auto& scheduler : schedulers_) {
    if (scheduler->decoding_requests() > 0) {
      group_tokens += scheduler->decoding_requests() * settings_->tokens_per_decode();
      scheduler->decoding().raise_contexts(run.contexts);
    }
  }
  plan.price_decode_run(
      size() == 1 ? view_of(0) : slowest_part(size(), view_of, group_tokens, plan), steps, run);
}

Ranks::Work Ranks::steady_work(std::int64_t step) const {
  Work work;
  for (const auto& scheduler : schedulers_) {
    const DecodeSet& decoding = scheduler->decoding();
    work.decode_requests += decoding.size();
    work.accepted_draft_tokens +=
        decoding.size() * (decoding.gain_in(step + 1) - decoding.gain_in(step) - 1);
  }
  return work;
}

void Ranks::skip(std::int64_t steps) {
  // A policy may count the steps in which ranks wait for each other's prompts.
  for (std::int64_t step = 0; takes_turns_ && size() > 1 && step < steps; ++step) {
    next_turn(0);
  }
  for (const auto& scheduler : schedulers_) {
    scheduler->skip(steps);
  }
}

void Ranks::note(Footprint& footprint) const {
  footprint.add(schedulers_[0]);
  schedulers_[0]->note(footprint);
}

}  // namespace orrery
