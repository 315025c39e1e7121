#include "lp/engine/real/real_rank.hpp"

#include "lp/engine/executors/token_clock.hpp"

namespace orrery {
namespace {

// An engine may take a few turns to tidy up. One that goes on so is spinning.
constexpr std::int64_t most_empty_turns = 100;
// With the cache to itself, a request may get further after hits on what it had computed.
constexpr std::int64_t most_lone_preemptions = 100;

}  // namespace

RealRank::RealRank(const Parts& parts)
    : parts_(parts),
      steps_between_chunks_(steps_between_chunks(parts.pool.settings)),
      slots_(parts.pool.settings.max_loras, parts.pool.settings.cpu_loras()) {}

void RealRank::add(Sequences& arrivals) {
  Sequence& arrival = arrivals.front();
  const EngineSettings& settings = parts_.pool.settings;
  const Request& request = arrival.progress.request;
  const AttemptId attempt = request.attempt_id();
  const std::int64_t input_tokens = request.input_tokens;
  const std::int64_t final_tokens = final_tokens_of(request, settings.role);
  sdk::TokenCounts content;
  for (const Stretch& stretch : request.content) {
    content.emplace_back(stretch.key, stretch.end_token);
  }
  order_.arrivals.push_back({attempt, sdk::Time(arrival.queued_at.ns()), input_tokens,
                             final_tokens - input_tokens, std::move(content), request.priority,
                             settings.enable_lora ? request.adapter : std::uint16_t{0}});
  input_tokens_ += input_tokens;
  arrival.known_tokens = input_tokens;
  arrival.final_tokens = final_tokens;
  requests_[attempt].sequence = std::move(arrival);
  arrivals.pop_front();
}

void RealRank::end_transfer(AttemptId attempt, Time at) {
  if (in_transfer_.erase(attempt) == 0) {
    return;
  }
  order_.ended_transfers.push_back(attempt);
  if (Held* held = find(attempt)) {
    held->sequence.progress.ttft_parts[ttft_part::kv_transfer] = at - held->sequence.started_at;
  }
}

std::optional<RequestProgress> RealRank::abort(AttemptId attempt) {
  Held* held = find(attempt);
  if (held == nullptr) {
    return std::nullopt;
  }
  order_.aborts.push_back(attempt);
  in_transfer_.erase(attempt);
  RequestProgress& progress = held->sequence.progress;
  const std::int64_t input_tokens = progress.request.input_tokens;
  progress.generated_tokens = static_cast<std::int32_t>(held->sequence.known_tokens - input_tokens);
  // A turn does not say whose the parts of prompts are, so a prompt counts once it is whole.
  const bool is_prefilled =
      progress.generated_tokens > 0 || parts_.pool.settings.role == PoolRole::decode;
  progress.prefilled_tokens = static_cast<std::int32_t>(is_prefilled ? input_tokens : 0);
  return remove(attempt);
}

void RealRank::abandon(std::vector<Request>& requests) {
  for (const auto& entry : std::exchange(requests_, {})) {
    requests.push_back(entry.second.sequence.request());
  }
  input_tokens_ = 0;
  in_transfer_.clear();
  order_ = {.restarts = true};
  turn_ = std::make_shared<const sdk::RankTurn>();
  is_in_turn_ = false;
  step_ends_.clear();
  slots_ = {parts_.pool.settings.max_loras, parts_.pool.settings.cpu_loras()};
}

bool RealRank::goes_on() const {
  return turn_->has_work && empty_turns_ < most_empty_turns;
}

bool RealRank::wants_turn() const {
  return !order_.arrivals.empty() || !order_.ended_transfers.empty() || !order_.aborts.empty() ||
         !step_ends_.empty() || goes_on();
}

sdk::RankOrder RealRank::take_order() {
  // The engine had already finished a request that was aborted during its last step.
  for (const AttemptId attempt : turn_->finished) {
    if (std::erase(order_.aborts, attempt) > 0 && parts_.pool.settings.role == PoolRole::prefill) {
      order_.ended_transfers.push_back(attempt);
    }
  }
  return std::exchange(order_, {});
}

RealRank::Held* RealRank::find(AttemptId attempt) {
  const auto found = requests_.find(attempt);
  return found == requests_.end() ? nullptr : &found->second;
}

void RealRank::begin_turn(TurnRef turn, Time now, Time step_start, std::vector<Pull>& pulls) {
  turn_ = std::move(turn);
  is_in_turn_ = true;
  for (const auto& pull : turn_->pulls) {
    if (Held* held = find(pull.first)) {
      start(*held, held->sequence.known_tokens - pull.second, now, step_start);
      in_transfer_.insert(pull.first);
      pulls.push_back({pull.first, pull.second});
    }
  }
  for (const auto& started : turn_->started) {
    if (Held* held = find(started.first); held != nullptr && !held->has_started) {
      held->sequence.progress.cached_tokens += started.second;
      start(*held, started.second, now, step_start);
    }
  }
  for (const AttemptId attempt : turn_->preempted) {
    if (Held* held = find(attempt)) {
      ++held->sequence.progress.preemptions;
      ++parts_.report.totals.preemptions;
      held->lone_preemptions += turn_->running == 0 && in_transfer_.empty() ? 1 : 0;
    }
  }
  compose(*turn_);
}

void RealRank::start(Held& held, std::int64_t hit_tokens, Time now, Time step_start) {
  const EngineSettings& settings = parts_.pool.settings;
  held.has_started = true;
  note_start(held.sequence, settings.role, now, step_start);
  EngineTotals& totals = parts_.report.totals;
  totals.prompt_tokens += held.sequence.known_tokens;
  totals.queried_tokens += settings.enable_prefix_caching ? held.sequence.known_tokens : 0;
  totals.hit_tokens += hit_tokens;
}

void RealRank::compose(const sdk::RankTurn& turn) {
  const std::int64_t window = parts_.pool.kv.window_tokens;
  decodes_ = {.decode_requests = std::ssize(turn.decode_contexts)};
  for (const std::int64_t context : turn.decode_contexts) {
    decodes_.decode_context_tokens += context;
    decodes_.decode_window_tokens += std::min(context, window);
    decodes_.decode_requests_in_window += context <= window ? 1 : 0;
  }
  prefills_.clear();
  for (const auto& chunk : turn.prefills) {
    prefills_.push_back({chunk.first, chunk.second});
  }
  AdapterCounts tokens;
  for (const auto& adapter : turn.adapter_tokens) {
    tokens.add(static_cast<std::uint16_t>(adapter.first), adapter.second);
  }
  if (tokens.size() > 0) {
    decodes_.lora = slots_.load(tokens);
    parts_.report.totals.adapter_gpu_loads += decodes_.lora.gpu_loads;
    parts_.report.totals.adapter_disk_loads += decodes_.lora.disk_loads;
  }
}

BatchView RealRank::part() const {
  BatchView view;
  if (is_in_turn_) {
    view = decodes_;
    view.prefills = prefills_;
  }
  view.slowdown = slowdown;
  return view;
}

Time RealRank::wait(Time now, Time step_end) {
  if (!is_in_turn_) {
    return now;
  }
  const bool has_launched = decodes_.decode_requests > 0 || !prefills_.empty();
  if (has_launched) {
    step_ends_.push_back(step_end);
  }
  const bool waits = turn_->waited && !step_ends_.empty();
  empty_turns_ = has_launched || waits ? 0 : empty_turns_ + 1;
  // An engine that has nothing left to do may never look at a step that it ran ahead with.
  if (!waits && (has_launched || step_ends_.empty() || goes_on())) {
    return now;
  }
  const Time end = step_ends_.front();
  step_ends_.pop_front();
  return std::max(now, end);
}

void RealRank::end_turn(Time now, bool streams, EngineNews& news) {
  if (!std::exchange(is_in_turn_, false)) {
    return;
  }
  const sdk::RequestIds& tokens = turn_->tokens;
  for (auto first = tokens.begin(); first != tokens.end();) {
    const auto last = std::find_if(first, tokens.end(), [&](AttemptId id) { return id != *first; });
    if (Held* held = find(*first)) {
      held->lone_preemptions = 0;
      gain(held->sequence, last - first, now);
      if (const Sequence& sequence = held->sequence; streams) {
        news.tokens.push_back(
            {sequence.request().id,
             static_cast<std::int32_t>(sequence.known_tokens - sequence.request().input_tokens),
             static_cast<std::int32_t>(sequence.progress.cached_tokens)});
      }
    }
    first = last;
  }
  for (const AttemptId attempt : turn_->finished) {
    Held* held = find(attempt);
    if (held != nullptr && held->sequence.known_tokens < held->sequence.final_tokens) {
      news.ended.push_back({remove(attempt).request, Outcome::exceeds_kv_cache});
    } else if (held != nullptr) {
      if (parts_.recorder != nullptr) {
        parts_.recorder->finish(held->sequence, now);
      }
      if (parts_.pool.settings.role == PoolRole::prefill) {
        in_transfer_.insert(attempt);
      }
      close_ttft_parts(held->sequence, parts_.pool.settings.role);
      news.ended.push_back(remove(attempt));
    }
  }
  for (const AttemptId attempt : turn_->preempted) {
    if (const Held* held = find(attempt);
        held != nullptr && held->lone_preemptions > most_lone_preemptions) {
      fail(attempt, news.ended);
    }
  }
}

void RealRank::gain(Sequence& sequence, std::int64_t tokens, Time now) {
  const bool is_first = sequence.known_tokens == sequence.request().input_tokens;
  sequence.known_tokens += tokens;
  parts_.report.totals.generated_tokens += tokens;
  if (is_first) {
    sequence.progress.first_token_at = now;
    if (parts_.recorder != nullptr) {
      parts_.recorder->first_token(sequence.request(), now);
    }
  } else if (++sequence.unsent_steps >= steps_between_chunks_ ||
             sequence.known_tokens >= sequence.final_tokens) {
    parts_.report.itl.add(sequence.request(), now - sequence.last_token_at);
  } else {
    return;
  }
  sequence.last_token_at = now;
  sequence.unsent_steps = 0;
}

RequestProgress RealRank::remove(AttemptId attempt) {
  RequestProgress progress = std::move(requests_.extract(attempt).mapped().sequence.progress);
  input_tokens_ -= progress.request.input_tokens;
  return progress;
}

void RealRank::fail(AttemptId attempt, std::vector<RequestProgress>& ended) {
  ended.push_back({abort(attempt).value().request, Outcome::exceeds_kv_cache});
}

void RealRank::unblock(std::vector<RequestProgress>& ended) {
  if (!wants_turn() && !requests_.empty() && in_transfer_.empty()) {
    const auto queued_at = [](const auto& entry) { return entry.second.sequence.queued_at; };
    fail(std::ranges::min_element(requests_, {}, queued_at)->first, ended);
  }
}

Obstacle RealRank::obstacle() const {
  const EngineSettings& settings = parts_.pool.settings;
  std::int64_t tokens = decodes_.decode_requests * settings.tokens_per_decode();
  for (const PrefillChunk& chunk : prefills_) {
    tokens += chunk.new_tokens;
  }
  return counts().running >= settings.max_num_seqs   ? Obstacle::seats
         : tokens >= settings.max_num_batched_tokens ? Obstacle::token_budget
         : settings.enable_lora && decodes_.lora.adapters >= settings.max_loras
             ? Obstacle::adapter_slots
         : load().waiting > std::ssize(in_transfer_) || settings.role != PoolRole::decode
             ? Obstacle::kv_cache
             : Obstacle::none;
}

RankLoad RealRank::load() const {
  const std::int64_t all = std::ssize(requests_);
  // The engine counts those that finish as gone, before their step has ended here.
  const std::int64_t running =
      std::min(all, turn_->running + (is_in_turn_ ? std::ssize(turn_->finished) : 0));
  return {all - running, running, input_tokens_};
}

EngineCounts RealRank::counts() const {
  const RankLoad held = load();
  return {held.running, held.waiting, turn_->used_blocks, parts_.pool.kv.blocks - 1};
}

Node RealRank::describe() const {
  constexpr std::size_t most_shown = 20;
  std::array shown{Node::list(), Node::list()};
  for (const auto& entry : requests_) {
    const Sequence& sequence = entry.second.sequence;
    const Request& request = sequence.request();
    if (Node& list = shown[entry.second.has_started ? 0 : 1]; list.children().size() < most_shown) {
      list.append(Node::map({{"id", request.id},
                             {"input_tokens", request.input_tokens},
                             {"output_tokens", request.output_tokens},
                             {"produced_tokens", sequence.known_tokens - request.input_tokens}}));
    }
  }
  const EngineCounts held = counts();
  return Node::map({{"first_running", shown[0]},
                    {"first_waiting", shown[1]},
                    {"running", held.running},
                    {"waiting", held.waiting},
                    {"kv_blocks", parts_.pool.kv.blocks},
                    {"kv_blocks_used", held.used_blocks},
                    {"in_transfer", in_transfer_.size()}});
}

}  // namespace orrery
