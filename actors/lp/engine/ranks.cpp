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
    : settings_(&settings), make_own_(std::move(make_own)) {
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

void Ranks::enqueue(FrontEnd::Arrival arrival, Time now) {
  const std::optional<std::size_t> rank = size() == 1 ? 0 : arrival.progress.request.rank;
  if (!rank) {
    dealer_.queue.push_back(std::move(arrival));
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
  std::optional<FrontEnd::Arrival> arrival = FrontEnd::remove_arrival(dealer_.queue, attempt);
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
      [&](std::size_t rank, FrontEnd::Arrival arrival) {
        schedulers_[rank]->enqueue(std::move(arrival.progress), arrival.ready_at);
      });
}

bool Ranks::has_waiting() const {
  return !dealer_.queue.empty() || std::ranges::any_of(schedulers_, &Scheduler::has_waiting);
}

void Ranks::list_requests(std::vector<Request>& requests) const {
  for (const FrontEnd::Arrival& arrival : dealer_.queue) {
    requests.push_back(arrival.progress.request);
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

bool Ranks::compose(std::size_t lane, Time now, Time start, std::vector<Pull>& pulls) {
  count_waits(std::exchange(waiting_, {}), std::exchange(composed_at_, now), now, settings_->role,
              totals_);
  if (!dealer_.queue.empty()) {
    deal();
  }
  for (std::size_t rank = 0; make_own_ && rank < size(); ++rank) {
    schedulers_[rank]->prepare_own_step(now);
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
      note_start(*sequence, settings_->role, now, start);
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
  waiting_[index_of(shared_obstacle)] += std::ssize(dealer_.queue);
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
  return slowest_part(size(), view_of, group_tokens, plan);
}

Ranks::Work Ranks::work() const {
  Work all;
  for (const auto& scheduler : schedulers_) {
    const Batch& batch = scheduler->batch();
    all.prefill_tokens += batch.prefill_tokens();
    all.decode_requests += batch.decode_requests();
    all.accepted_draft_tokens += batch.decoded_tokens - batch.decode_requests();
  }
  return all;
}

}  // namespace orrery
