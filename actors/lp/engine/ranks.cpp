#include "lp/engine/ranks.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace orrery {
namespace {

std::size_t index_of(Obstacle obstacle) {
  return static_cast<std::size_t>(obstacle);
}

/// Ranks that only decode pad their batches to the largest, and wait for the longest contexts.
void widen(BatchView& widest, const BatchView& decodes) {
  for (const auto field : {&AdapterWork::adapters, &AdapterWork::tokens, &AdapterWork::gpu_loads,
                           &AdapterWork::disk_loads}) {
    widest.lora.*field = std::max(widest.lora.*field, decodes.lora.*field);
  }
  for (const auto field :
       {&BatchView::decode_requests, &BatchView::decode_context_tokens,
        &BatchView::decode_window_tokens, &BatchView::decode_requests_in_window}) {
    widest.*field = std::max(widest.*field, decodes.*field);
  }
}

}  // namespace

Ranks::Ranks(const EngineSettings& settings, const KvLayout& kv) : settings_(&settings) {
  while (std::ssize(schedulers_) < settings.data_parallel_size) {
    schedulers_.push_back(std::make_unique<Scheduler>(settings, kv));
  }
  takes_turns_ = schedulers_[0]->policy().takes_turns(settings);
}

Ranks Ranks::restarted() const {
  Ranks fresh(*settings_, schedulers_[0]->kv().layout());
  fresh.slowdowns_ = slowdowns_;
  return fresh;
}

void Ranks::enqueue(FrontEnd::Arrival arrival, Time now) {
  const std::optional<std::size_t> rank = size() == 1 ? 0 : arrival.progress.request.rank;
  if (!rank) {
    without_rank_.push_back(std::move(arrival));
    return;
  }
  count_unseen_wait(arrival.ready_at, now);
  schedulers_.at(*rank)->enqueue(std::move(arrival.progress), arrival.ready_at);
}

void Ranks::count_unseen_wait(Time ready_at, Time now) {
  if (size() == 1 && ready_at < now) {
    count_wait(schedulers_[0]->obstacle(), std::max(ready_at, composed_at_), now);
  }
}

std::optional<RequestProgress> Ranks::abort(
    AttemptId attempt, Time now, const std::function<void(std::size_t, SequenceRef)>& on_leave) {
  for (std::size_t rank = 0; rank < size(); ++rank) {
    Scheduler& scheduler = *schedulers_[rank];
    const std::int64_t waited = scheduler.waiting_requests();
    std::list<Sequence> gone = scheduler.abort(attempt);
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
  std::optional<FrontEnd::Arrival> arrival = FrontEnd::remove_arrival(without_rank_, attempt);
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
  std::int64_t most_requests = std::numeric_limits<std::int64_t>::max();
  if (settings_->scheduler_rules.ranks_share_queue) {
    // No rank gets more than an even share, or than the fullest has.
    std::int64_t all = std::ssize(without_rank_);
    std::int64_t fullest = 0;
    for (const auto& scheduler : schedulers_) {
      all += scheduler->requests();
      fullest = std::max(fullest, scheduler->requests());
    }
    const std::int64_t ranks = std::ssize(schedulers_);
    most_requests = std::min(settings_->max_num_seqs, std::max(fullest, (all + ranks - 1) / ranks));
  }
  for (; !without_rank_.empty(); without_rank_.pop_front()) {
    Scheduler* rank = next_rank(most_requests);
    if (rank == nullptr) {
      break;
    }
    rank->enqueue(std::move(without_rank_.front().progress), without_rank_.front().ready_at);
  }
}

Scheduler* Ranks::next_rank(std::int64_t most_requests) {
  const bool rotates = settings_->load_balance_method == "round_robin";
  const bool counts_tokens = settings_->load_balance_method == "least_tokens";
  const std::int64_t waiting_weight = settings_->scheduler_rules.weighs_waiting_fourfold ? 4 : 1;
  Scheduler* chosen = nullptr;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (std::size_t index = 0; index < size(); ++index) {
    Scheduler& rank = *schedulers_[index];
    const std::int64_t load =
        rotates         ? static_cast<std::int64_t>((index + size() - dealt_ % size()) % size())
        : counts_tokens ? rank.input_tokens()
                        : waiting_weight * rank.waiting_requests() + rank.running_requests();
    if (load < least && rank.requests() < most_requests) {
      least = load;
      chosen = &rank;
    }
  }
  dealt_ += chosen != nullptr ? 1 : 0;
  return chosen;
}

bool Ranks::has_waiting() const {
  return !without_rank_.empty() || std::ranges::any_of(schedulers_, &Scheduler::has_waiting);
}

void Ranks::list_requests(std::vector<Request>& requests) const {
  for (const FrontEnd::Arrival& arrival : without_rank_) {
    requests.push_back(arrival.progress.request);
  }
  for (const auto& scheduler : schedulers_) {
    scheduler->list_requests(requests);
  }
}

EngineCounts Ranks::counts() const {
  EngineCounts counts{.waiting = std::ssize(without_rank_), .totals = totals_};
  for (const auto& scheduler : schedulers_) {
    counts.add(scheduler->counts());
  }
  return counts;
}

void Ranks::count_waits(const Waiting& waiting, Time from, Time until) {
  const std::int64_t waited_us = until.ns() / 1000 - from.ns() / 1000;
  const auto lacking = [&](Obstacle obstacle) { return waiting[index_of(obstacle)] * waited_us; };
  totals_.adapter_wait_us += lacking(Obstacle::adapter_slots);
  if (settings_->role == PoolRole::decode) {
    totals_.decode_kv_wait_us += lacking(Obstacle::kv_cache);
    totals_.decode_seat_wait_us += lacking(Obstacle::seats) + lacking(Obstacle::token_budget);
  } else {
    totals_.kv_wait_us += lacking(Obstacle::kv_cache);
    totals_.seat_wait_us += lacking(Obstacle::seats);
    totals_.budget_wait_us += lacking(Obstacle::token_budget);
  }
}

void Ranks::count_wait(Obstacle obstacle, Time from, Time until) {
  Waiting one{};
  one[index_of(obstacle)] = 1;
  count_waits(one, from, until);
}

bool Ranks::compose(std::size_t lane, Time now, Time start, std::vector<Pull>& pulls) {
  count_waits(std::exchange(waiting_, {}), std::exchange(composed_at_, now), now);
  if (!without_rank_.empty()) {
    deal();
  }
  Turn turn = Turn::free;
  if (takes_turns_) {
    RanksOutlook outlook;
    for (const auto& scheduler : schedulers_) {
      scheduler->add_outlook(lane, outlook);
    }
    turn = schedulers_[0]->policy().next_turn(outlook, *settings_);
  }
  bool has_work = false;
  // The shared queue waits for whatever keeps the ranks from taking more.
  Obstacle shared_obstacle = Obstacle::seats;
  for (const auto& scheduler : schedulers_) {
    const Batch& batch = scheduler->compose(lane, turn);
    for (const auto sequence : batch.started) {
      RequestProgress& progress = sequence->progress;
      progress.queue_time = progress.queue_time + (now - sequence->queued_at);
      if (settings_->role != PoolRole::decode) {
        progress.ttft_parts[ttft_part::queue] = start - sequence->queued_at;
      }
      sequence->started_at = now;
    }
    for (const auto sequence : batch.adopted) {
      sequence->progress.first_token_at = sequence->last_token_at = now;
    }
    pulls.insert(pulls.end(), batch.pulls.begin(), batch.pulls.end());
    has_work = has_work || !batch.empty();
    if (scheduler->obstacle() != Obstacle::none) {
      shared_obstacle = scheduler->obstacle();
      waiting_[index_of(shared_obstacle)] += scheduler->waiting_requests();
    }
  }
  waiting_[index_of(shared_obstacle)] += std::ssize(without_rank_);
  return has_work;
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
  const Work all = work();
  const std::int64_t group_tokens =
      all.prefill_tokens + all.decode_requests * settings_->tokens_per_decode();
  // A rank with no work steps too, for its experts' sake, and is as slow as those that decode.
  BatchView slowest{.group_tokens = group_tokens};
  for (std::size_t rank = 0; rank < size(); ++rank) {
    if (const Batch& batch = schedulers_[rank]->batch(); batch.prefills.empty()) {
      widen(slowest, batch.decodes);
      slowest.slowdown = std::max(slowest.slowdown, slowdown(rank));
    }
  }
  if (all.prefill_tokens == 0) {
    return slowest;
  }
  CostTally unused;
  std::int64_t longest_ns =
      slowest.decode_requests > 0 || slowest.slowdown > 1 ? plan.price_ns(slowest, unused) : -1;
  for (std::size_t rank = 0; rank < size(); ++rank) {
    BatchView view = view_of(rank);
    view.group_tokens = group_tokens;
    if (const std::int64_t ns = view.prefills.empty() ? -1 : plan.price_ns(view, unused);
        ns > longest_ns) {
      longest_ns = ns;
      slowest = view;
    }
  }
  return slowest;
}

Ranks::Work Ranks::work() const {
  Work all;
  for (const auto& scheduler : schedulers_) {
    const Batch& batch = scheduler->batch();
    all.prefill_tokens += batch.prefill_tokens();
    all.decode_requests += batch.decodes.decode_requests;
    all.accepted_draft_tokens += batch.decoded_tokens - batch.decodes.decode_requests;
  }
  return all;
}

}  // namespace orrery
