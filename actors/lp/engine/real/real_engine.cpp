#include "lp/engine/real/real_engine.hpp"

namespace orrery {

RealEngine::RealEngine(const EnginePool& pool, Recorder* recorder)
    : pool_(pool),
      recorder_(recorder),
      front_end_(pool.settings.api_server_count),
      ranks_(pool.settings.data_parallel_size, RealRank({pool, report_, recorder})),
      turns_(ranks_.size()) {
  if (ranks_.size() == 1) {
    lone_rank_.emplace(pool, 0);
  }
}

void RealEngine::stream_tokens() {
  streams_ = true;
  if (lone_rank_) {
    lone_rank_->start();
  }
}

std::optional<Outcome> RealEngine::submit(RequestProgress&& so_far, Time now) {
  const std::optional<Outcome> rejection = rejection_of(so_far.request, pool_.settings, pool_.kv);
  if (!rejection) {
    front_end_.submit(std::move(so_far), now, pool_.settings, *pool_.plan);
  }
  return rejection;
}

std::optional<RequestProgress> RealEngine::abort(AttemptId attempt, Time now) {
  std::optional<Sequence> arrival = remove_arrival(front_end_.queue(), attempt);
  if (arrival || (arrival = remove_arrival(dealer_.queue, attempt))) {
    return std::move(arrival->progress);
  }
  for (RealRank& rank : ranks_) {
    if (std::optional<RequestProgress> progress = rank.abort(attempt)) {
      end_transfer(attempt, now);  // This finds no request, but wakes ranks that are idle.
      return progress;
    }
  }
  return std::nullopt;
}

void RealEngine::slow_down(std::optional<std::size_t> rank, double factor) {
  for (std::size_t index = 0; index < ranks_.size(); ++index) {
    ranks_[index].slowdown = rank.value_or(index) == index ? factor : ranks_[index].slowdown;
  }
}

Request RealEngine::fail_transfer(AttemptId attempt, Time now) {
  return abort(attempt, now).value().request;
}

void RealEngine::count_transfer(const Slice& transfer) {
  add_transfer(transfer, report_.totals, recorder_);
}

void RealEngine::on_turn(std::size_t rank, const TurnRef& turn, Time now) {
  // Without a round, the replica was lost while the rank took its turn.
  turns_.at(rank) = is_in_round_ ? turn : nullptr;
  --turns_due_;
  last_turn_at_ = now;
}

std::vector<Request> RealEngine::abandon() {
  std::vector<Request> requests;
  for (const Sequence& arrival : front_end_.queue()) {
    requests.push_back(arrival.request());
  }
  for (const Sequence& arrival : std::exchange(dealer_, {}).queue) {
    requests.push_back(arrival.request());
  }
  for (RealRank& rank : ranks_) {
    rank.abandon(requests);
  }
  std::ranges::sort(requests, {}, &Request::id);
  front_end_ = FrontEnd(pool_.settings.api_server_count);
  transfer_ends_.clear();
  is_in_round_ = false;
  std::ranges::fill(turns_, nullptr);
  next_round_at_ = Time::infinity();
  last_step_end_ = {};
  waiting_ = {};
  return requests;
}

Time RealEngine::next_boundary() const {
  if (next_round_at_.is_finite()) {
    return next_round_at_;
  }
  return std::min(front_end_.next_ready_at(),
                  transfer_ends_.empty() ? Time::infinity() : transfer_ends_.begin()->first);
}

Time RealEngine::next_event() const {
  return turns_due_ > 0 ? Time::infinity()
                        : std::max(last_turn_at_, is_in_round_ ? round_at_ : next_boundary());
}

void RealEngine::advance_to(Time time, EngineNews& news) {
  while (next_event() <= time) {
    if (is_in_round_) {
      end_round(news);
    } else {
      begin_round(next_boundary(), news);
    }
  }
}

void RealEngine::take_in(Time now) {
  while (!transfer_ends_.empty() && transfer_ends_.begin()->first <= now) {
    const auto transfer = transfer_ends_.extract(transfer_ends_.begin());
    for (RealRank& rank : ranks_) {
      rank.end_transfer(transfer.mapped(), transfer.key());
    }
  }
  const bool looks = steps_since_prompt_ % pool_.settings.scheduler_recv_interval == 0 ||
                     std::ranges::none_of(ranks_, &RealRank::wants_turn);
  while (looks && front_end_.next_ready_at() <= now) {
    Sequences& arrivals = front_end_.queue();
    if (const auto rank = arrivals.front().request().rank; rank || lone_rank_) {
      ranks_.at(lone_rank_ ? 0 : *rank).add(arrivals);
    } else {
      dealer_.take_first(arrivals);
    }
  }
  if (!dealer_.queue.empty()) {
    dealer_.deal(
        pool_.settings, [&](std::size_t rank) { return ranks_[rank].load(); },
        [&](std::size_t rank) { ranks_[rank].add(dealer_.queue); });
  }
}

void RealEngine::begin_round(Time now, EngineNews& news) {
  count_waits(std::exchange(waiting_, {}), round_at_, now, pool_.settings.role, report_.totals);
  round_at_ = now;
  next_round_at_ = Time::infinity();
  for (RealRank& rank : ranks_) {
    rank.end_turn(now, streams_, news);
  }
  take_in(now);
  for (std::size_t index = 0; index < ranks_.size(); ++index) {
    RealRank& rank = ranks_[index];
    rank.unblock(news.ended);
    if (!rank.wants_turn()) {
      continue;
    }
    is_in_round_ = true;
    if (lone_rank_) {
      turns_[index] = lone_rank_->turn(rank.take_order());
    } else {
      news.orders.push_back({index, std::make_shared<const sdk::RankOrder>(rank.take_order())});
      ++turns_due_;
    }
  }
}

void RealEngine::end_round(EngineNews& news) {
  const Time now = round_at_;
  is_in_round_ = false;
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
    if (turns_[rank]) {
      ranks_[rank].begin_turn(std::exchange(turns_[rank], nullptr), now,
                              std::max(now, last_step_end_), news.pulls);
    }
  }
  next_round_at_ = launch_step(now);
  for (RealRank& rank : ranks_) {
    next_round_at_ = std::max(next_round_at_, rank.wait(now, last_step_end_));
    waiting_[static_cast<std::size_t>(rank.obstacle())] += rank.load().waiting;
  }
}

Time RealEngine::launch_step(Time now) {
  const EngineSettings& settings = pool_.settings;
  const PricePlan& plan = *pool_.plan;
  Ranks::Work work;
  bool is_eager = false;
  for (const RealRank& rank : ranks_) {
    const BatchView part = rank.part();
    std::int64_t tokens = 0;
    for (const PrefillChunk& chunk : part.prefills) {
      tokens += chunk.new_tokens;
    }
    work.prefill_tokens += tokens;
    work.decode_requests += part.decode_requests;
    is_eager = is_eager || tokens > plan.law().max_prefill_graph_tokens;
  }
  if (work.prefill_tokens + work.decode_requests == 0) {
    return now;
  }
  const auto part_of = [&](std::size_t rank) { return ranks_[rank].part(); };
  const std::int64_t group_tokens =
      work.prefill_tokens + work.decode_requests * settings.tokens_per_decode();
  const Time duration = Time::from_ns(plan.price_ns(
      lone_rank_ ? part_of(0) : slowest_part(ranks_.size(), part_of, group_tokens, plan),
      report_.cost));
  last_step_end_ = after(std::max(now, last_step_end_), duration);
  ++report_.steps;
  steps_since_prompt_ = work.prefill_tokens > 0 ? 0 : steps_since_prompt_ + 1;
  if (recorder_ != nullptr) {
    recorder_->step(last_step_end_ - duration, last_step_end_, work);
  }
  const bool holds_thread = is_eager && settings.async_scheduling &&
                            settings.scheduler_rules.launches_in_scheduler_thread;
  return holds_thread ? now + std::min(duration, Time::from_seconds(plan.law().eager_launch_s))
                      : now;
}

EngineCounts RealEngine::counts(Time now) const {
  EngineCounts all{.waiting = front_end_.ready_by(now) + std::ssize(dealer_.queue),
                   .totals = report_.totals};
  for (const RealRank& rank : ranks_) {
    all.add(rank.counts());
  }
  return all;
}

EngineSample RealEngine::sample(Time now) const {
  EngineSample taken = recorder_->sample(now, counts(now));
  add_token_gaps(report_.itl, taken);
  return taken;
}

Inspection RealEngine::inspect() const {
  Node ranks = Node::list();
  for (const RealRank& rank : ranks_) {
    ranks.append(rank.describe());
  }
  Inspection now{lone_rank_ ? ranks.children().front() : Node::map({{"ranks", ranks}}),
                 report_.cost};
  now.state.set("prefix_cache_hit_tokens", report_.totals.hit_tokens)
      .set("preemptions", report_.totals.preemptions)
      .set("in_front_end", front_end_.size())
      .set("steps", report_.steps);
  return now;
}

EngineReport RealEngine::finish() {
  if (recorder_ != nullptr) {
    report_.sample = std::make_shared<const EngineSample>(sample(round_at_));
  }
  return std::move(report_);
}

}  // namespace orrery
