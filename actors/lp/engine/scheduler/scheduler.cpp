#include "lp/engine/scheduler/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "lp/engine/rank_rules.hpp"

namespace orrery {
namespace {

using Phase = Sequence::Phase;

}  // namespace

Scheduler::Scheduler(const EngineSettings& settings, const KvLayout& kv,
                     std::unique_ptr<OwnScheduling> own)
    : settings_(settings),
      policy_(make_scheduling_policy(settings)),
      own_(std::move(own)),
      by_priority_(own_ || settings.serves_by_priority()),
      serves_in_order_(policy_->serves_in_order() && !by_priority_ && !settings.enable_lora),
      counts_drafts_(settings.scheduler_rules.schedules_drafts_as_tokens &&
                     tokens_per_decode() > 1),
      guards_pulls_(settings.scheduler_rules.guards_pulled_blocks &&
                    settings.role == PoolRole::decode),
      defers_output_(settings.scheduler_rules.defers_output && settings.async_scheduling &&
                     settings.pipeline_parallel_size == 1 && settings.role != PoolRole::prefill),
      drafter_tokens_(counts_drafts_ && settings.speculative.method == "draft_model" ? 1 : 0),
      kv_(settings, kv),
      seats_(policy_->seats(settings)),
      lanes_(settings.pipeline_parallel_size, DecodeSet(kv, settings.speculative.acceptance_length,
                                                        counts_drafts_ && !kv_.slides())),
      waiting_(by_priority_, settings.enable_lora),
      received_(by_priority_, settings.enable_lora),
      slots_(settings.max_loras, settings.cpu_loras()) {
  decoding_ = lanes_.data();
}

void Scheduler::enqueue(Sequences& arrivals) {
  Sequence& sequence = arrivals.front();
  sequence.known_tokens = sequence.request().input_tokens;
  sequence.final_tokens = final_tokens_of(sequence.request(), settings_.role);
  sequence.adapter = settings_.enable_lora ? sequence.request().adapter : 0;
  sequence.place.priority = own_           ? own_->priority(sequence, counts(), sequence.queued_at)
                            : by_priority_ ? sequence.request().priority
                                           : 0;
  input_tokens_ += sequence.known_tokens;
  waiting_.put(arrivals, arrivals.begin(), End::back);
}

std::int64_t Scheduler::requests() const {
  return waiting_.size() + holders() -
         (settings_.role == PoolRole::prefill ? std::ssize(in_transfer_) : 0);
}

bool Scheduler::has_seat_for_head() const {
  // Where the requests in transfer are limited, one may ask for its KV while every seat is taken.
  const bool asks_ahead = seats_.with_transfers < Seats().with_transfers;
  return waiting_.has_first(slots_) && ((asks_ahead && awaits_kv(head())) || has_seat()) &&
         (holders() < seats_.with_transfers || head().admission > 0);
}

void Scheduler::add_outlook(std::size_t lane, RanksOutlook& outlook) {
  decoding_ = &lanes_[lane];
  const std::int64_t decode_tokens = decoding_->size() * tokens_per_decode();
  ++outlook.ranks;
  outlook.decoding += decode_tokens > 0 ? 1 : 0;
  outlook.only_decoding += decode_tokens > 0 && !can_adopt_received() ? 1 : 0;
  outlook.decode_tokens += decode_tokens;
  outlook.has_partial_prompt = outlook.has_partial_prompt || prefilling_ > 0;
  const std::int64_t budget = settings_.max_num_batched_tokens;
  if (settings_.role == PoolRole::decode || !has_seat_for_head() ||
      !policy_->has_room_for_head(*this) || !can_admit_head(budget, Room::prompt)) {
    return;
  }
  ++outlook.with_prompts;
  std::int64_t tokens = 0;
  for (auto next = waiting_.all().begin(); next != waiting_.all().end() && tokens < budget;
       ++next) {
    tokens += next->known_tokens;
  }
  outlook.prompt_tokens += std::min(tokens, budget);
  outlook.fullest_cache =
      std::max(outlook.fullest_cache, 1 - static_cast<double>(kv_.free_blocks()) /
                                              static_cast<double>(kv_.usable_blocks()));
}

[[gnu::noinline]] void Scheduler::do_chores() {
  release_unfreed();
  publish_prompts(defers_output_);
  end_aborted();
  end_given_up();
}

const Batch& Scheduler::compose(std::size_t lane, Turn turn) {
  decoding_ = &lanes_[lane];
  turn_ = turn;
  obstacle_ = Obstacle::token_budget;
  batch_.clear();
  kv_.start_step();
  if (has_chores()) {
    do_chores();
  }
  if (!received_.empty()) {
    adopt_received(lane);
  }
  policy_->fill_batch(*this);
  last_decode_step_ = batch_.decode_requests() > 0 ? steps_ : last_decode_step_;
  holds_back_tokens_ = defers_output_ && !batch_.prefills.empty() && batch_.prefilled.empty();
  obstacle_ = has_queued() || batch_.has_preempted ? find_obstacle() : Obstacle::none;
  if (settings_.enable_lora) {
    load_adapters();
  }
  batch_.stalled_requests = batch_.decodes.requests == 0 ? decoding_->size() : 0;
  if (!batch_.prefilled.empty() || !batch_.finishing.empty()) {
    note_samples(lane);
  }
  batch_.close();
  // The tokens of the step before stay in flight, as if this one had not been.
  steps_ += holds_back_tokens_ ? 0 : 1;
  return batch_;
}

[[gnu::noinline]] void Scheduler::note_samples(std::size_t lane) {
  prefilling_ -= std::ssize(batch_.prefilled);
  for (const auto sequence : aborted_) {
    if (std::erase(batch_.prefilled, sequence) > 0) {
      sequence->phase = Phase::finishing;
      sequence->last_step = steps_;
    }
  }
  for (const auto sequence : batch_.prefilled) {
    ++totals_.generated_tokens;
    if (++sequence->known_tokens < sequence->final_tokens) {
      sequence->lane = static_cast<std::uint32_t>(lane);
      decoding_->join(sequence);
    } else {
      sequence->phase = Phase::finishing;
      batch_.finishing.push_back(sequence);
    }
  }
  if (batch_.finishing.size() > 1) {
    std::ranges::sort(batch_.finishing, {}, [](SequenceRef done) { return done->admission; });
  }
  for (const auto sequence : batch_.finishing) {
    sequence->last_step = steps_;
    finishing_.push_back(sequence);
  }
}

Obstacle Scheduler::find_obstacle() const {
  if (batch_.has_preempted) {
    return Obstacle::kv_cache;
  }
  if (const SequenceQueue& next = received_.empty() ? waiting_ : received_;
      !next.empty() && !next.has_first(slots_) && has_seat()) {
    return Obstacle::adapter_slots;
  }
  if (!received_.empty() || (has_waiting() && !has_seat_for_head())) {
    return Obstacle::seats;
  }
  return !has_waiting() || turn_ == Turn::prompts_wait ? Obstacle::none : obstacle_;
}

void Scheduler::load_adapters() {
  for (const auto sequence : batch_.prompts) {
    step_adapters_.add(sequence->adapter, sequence->last_chunk.new_tokens);
  }
  const AdapterWork work = slots_.load(std::exchange(step_adapters_, {}));
  batch_.lora = work;
  totals_.adapter_gpu_loads += work.gpu_loads;
  totals_.adapter_disk_loads += work.disk_loads;
}

Sequences& Scheduler::running() {
  for (Sequence& sequence : running_) {
    if (sequence.phase == Phase::decoding) {
      lanes_[sequence.lane].refresh(sequence);
    }
  }
  return running_;
}

Scheduler::Admission Scheduler::plan_admission(std::int64_t budget, Room room) const {
  if (head().is_stuck) {
    return {.obstacle = Obstacle::kv_cache};
  }
  const std::int64_t known = head().known_tokens;
  Admission plan{hit_of_head()};
  const KvManager::Hit& hit = plan.hit;
  // The last token of KV that comes from elsewhere is computed again, for its logits.
  plan.computed_tokens = awaits_kv(head()) ? known - 1 : hit.tokens;
  plan.chunk_tokens = next_chunk(head(), plan.computed_tokens, hit.shared_prefix_tokens, budget);
  plan.padding_tokens = awaits_kv(head()) ? 0 : padding_for(head(), plan.computed_tokens);
  plan.room_tokens =
      room == Room::prompt ? known : plan.computed_tokens + plan.chunk_tokens + plan.padding_tokens;
  plan.only_pulls = guards_pulls_ && awaits_kv(head());
  if (plan.only_pulls) {
    kv_.trim(plan.hit, known);
  }
  const std::int64_t spare_blocks =
      kv_.free_blocks() - kv_.blocks_to_admit(hit, plan.only_pulls ? known : plan.computed_tokens,
                                              plan.room_tokens, !plan.only_pulls);
  const bool has_budget =
      plan.chunk_tokens > 0 && (plan.chunk_tokens + plan.padding_tokens <= budget ||
                                budget == settings_.max_num_batched_tokens);
  const bool checks_prompt = !settings_.kv_rules.admits_on_first_chunk && !awaits_kv(head());
  if (!has_budget || hit.is_state_pending) {
    plan.obstacle = Obstacle::token_budget;
  } else if ((checks_prompt && kv_.blocks_for_whole_prompt(hit, known) > kv_.free_blocks()) ||
             spare_blocks < 0 || (plan.only_pulls && spare_blocks < blocks_kept_from_pulls())) {
    plan.obstacle = Obstacle::kv_cache;
  }
  return plan;
}

bool Scheduler::admit_head(std::int64_t& budget, Room room) {
  if (!has_seat_for_head() || turn_ == Turn::prompts_wait) {
    return false;
  }
  // A request that will be adopted needs no token of this step to ask for its KV.
  const bool asks_apart = settings_.scheduler_rules.adopts_first_token && awaits_kv(head());
  if (budget <= 0 && !asks_apart) {
    return false;
  }
  if (!policy_->has_room_for_head(*this)) {
    obstacle_ = Obstacle::kv_cache;
    return false;
  }
  const Admission plan = plan_admission(asks_apart ? 1 : budget, room);
  if (plan.obstacle != Obstacle::none) {
    obstacle_ = plan.obstacle;
    return false;
  }
  if (own_ && !own_policy_admits_head()) {
    obstacle_ = Obstacle::seats;
    return false;
  }
  const bool pulls = awaits_kv(head());
  const bool is_new = head().admission == 0;
  const auto sequence =
      pulls ? waiting_.take(waiting_.first(slots_), in_transfer_) : seat(waiting_);
  const std::int64_t hit = plan.hit.tokens;
  const std::int64_t loaded =
      kv_.admit(sequence->request(), sequence->blocks, plan.hit,
                plan.only_pulls ? sequence->known_tokens : plan.computed_tokens, plan.room_tokens,
                !plan.only_pulls);
  final_blocks_ += final_blocks(*sequence);
  sequence->computed_tokens = plan.computed_tokens;
  // As in vLLM, what a preempted request finds of its own counts as no hit.
  if (is_new) {
    batch_.started.push_back(sequence);
    sequence->progress.cached_tokens += pulls ? 0 : hit;
    totals_.prompt_tokens += sequence->known_tokens;
    totals_.queried_tokens += kv_.is_caching() ? sequence->known_tokens : 0;
    totals_.hit_tokens += pulls ? hit - loaded : hit;
    totals_.cpu_hit_tokens += pulls ? 0 : loaded;
  }
  if (pulls) {
    // What was on the CPU comes with the rest.
    batch_.pulls.push_back(
        {sequence->request().attempt_id(), sequence->known_tokens - hit + loaded});
    in_transfer_by_id_[sequence->request().attempt_id()] = sequence;
  } else {
    batch_.loaded_tokens += loaded;
    start(sequence, plan.chunk_tokens, plan.padding_tokens, budget);
  }
  return true;
}

void Scheduler::adopt_received(std::size_t lane) {
  while (can_adopt_received()) {
    const auto sequence = seat(received_);
    sequence->computed_tokens = sequence->known_tokens++;
    sequence->last_chunk = {0, sequence->computed_tokens};
    sequence->lane = static_cast<std::uint32_t>(lane);
    kv_.publish(sequence->request(), sequence->blocks, sequence->computed_tokens);
    decoding_->join(sequence);
    batch_.adopted.push_back(sequence);
    ++totals_.generated_tokens;
  }
}

bool Scheduler::start_all_received(std::int64_t& budget) {
  while (budget > 0 && can_start_received() && !can_adopt_received()) {
    const Sequence& next = *received_.first(slots_);
    const std::int64_t padding = padding_for(next, next.computed_tokens);
    const std::int64_t tokens = next.known_tokens + padding;
    if (padding >= budget || (guards_pulls_ && batch_.has_preempted) ||
        kv_.blocks_to_grow(next.blocks, next.computed_tokens, tokens) > kv_.free_blocks()) {
      return false;
    }
    const auto sequence = seat(received_);
    kv_.grow(sequence->request(), sequence->blocks, sequence->computed_tokens, tokens);
    start(sequence, 1, padding, budget);
  }
  return true;
}

std::int64_t Scheduler::blocks_kept_from_pulls() const {
  const std::int64_t step_tokens = counts_drafts_ ? tokens_per_decode() : 0;
  std::int64_t blocks = 0;
  for (const KvGroup& group : kv_.layout().groups) {
    blocks += group.kind == KvGroup::Kind::state ? 0 : group.end_block(step_tokens);
  }
  const auto keep_for = [&](const Sequence& sequence) {
    blocks += kv_.blocks_to_grow(sequence.blocks, sequence.computed_tokens,
                                 sequence.known_tokens + step_tokens);
  };
  if (counts_drafts_) {
    std::ranges::for_each(in_transfer_, keep_for);
    std::ranges::for_each(received_.all(), keep_for);
  }
  std::int64_t left = prefilling_;
  for (auto sequence = running_.rbegin(); left > 0; ++sequence) {
    if (sequence->phase == Phase::prefilling) {
      --left;
      if (!sequence->is_paused) {
        keep_for(*sequence);
      }
    }
  }
  return blocks;
}

SequenceRef Scheduler::seat(SequenceQueue& from) {
  const auto sequence = from.take(from.first(slots_), running_);
  sequence->admission = ++admissions_;
  slots_.running.add(sequence->adapter, 1);
  return sequence;
}

void Scheduler::start(SequenceRef sequence, std::int64_t tokens, std::int64_t padding_tokens,
                      std::int64_t& budget) {
  sequence->phase = Phase::prefilling;
  ++prefilling_;
  prefill(sequence, tokens, budget);
  if (padding_tokens > 0) {
    sequence->last_chunk.new_tokens += padding_tokens;
    sequence->rejected_tokens = static_cast<std::int32_t>(padding_tokens);
    budget -= padding_tokens;
  }
}

void Scheduler::prefill(SequenceRef sequence, std::int64_t tokens, std::int64_t& budget) {
  sequence->last_chunk = {tokens, sequence->computed_tokens};
  batch_.prefills.push_back(sequence->last_chunk);
  batch_.prompts.push_back(sequence);
  sequence->rejected_tokens.reset();
  budget -= tokens + drafter_tokens_;
  sequence->computed_tokens += tokens;
  sequence->prompt_step = steps_;
  if (settings_.kv_rules.shares_blocks_within_step) {
    kv_.publish(
        sequence->request(), sequence->blocks,
        std::min(sequence->computed_tokens, sequence->known_tokens - kv_.name_lookahead_tokens()));
  } else if (kv_.is_caching()) {
    unpublished_.push_back(sequence);
  }
  if (settings_.scheduler_rules.resumes_after_prompt &&
      sequence->computed_tokens >= sequence->request().input_tokens) {
    sequence->computed_tokens = sequence->known_tokens;
  }
  if (sequence->computed_tokens == sequence->known_tokens) {
    batch_.prefilled.push_back(sequence);
  }
}

void Scheduler::stop(SequenceRef sequence) {
  if (sequence->phase == Phase::decoding) {
    lanes_[sequence->lane].leave(sequence);
  }
  prefilling_ -= sequence->phase == Phase::prefilling ? 1 : 0;
  slots_.running.add(sequence->adapter, -1);
  sequence->is_paused = false;
  std::erase(overrunning_, sequence);
  std::erase(finishing_, sequence);
}

void Scheduler::preempt(SequenceRef victim, std::int64_t cached_tokens, End end, bool reruns) {
  const bool returns =
      !victim->is_aborted && (victim->phase != Phase::finishing || reruns || defers_output_);
  if (victim->phase != Phase::prefilling && returns) {
    batch_.interrupted.push_back(victim);
  }
  if (defers_output_ && victim->prompt_step + 1 == steps_ &&
      victim->progress.first_token_at == victim->last_token_at) {
    victim->progress.first_token_at = {};  // ATOM never sends the token in flight.
  }
  stop(victim);
  release(*victim, cached_tokens, returns);
  if (returns && victim->phase == Phase::finishing && defers_output_) {
    // ATOM never sees that last token, and ends the request with the next.
    ++victim->final_tokens;
    --totals_.generated_tokens;
  }
  victim->phase = returns ? Phase::waiting : Phase::evicted;
  ++victim->progress.preemptions;
  if (returns) {
    victim->place.priority =
        own_ ? own_->priority(*victim, counts(), now_) : victim->place.priority;
    waiting_.put(running_, victim, end);
  } else {
    evicted_.splice(evicted_.end(), running_, victim);
  }
  totals_.preemptions += victim->is_aborted ? 0 : 1;
  batch_.has_preempted = true;
}

void Scheduler::release(Sequence& sequence, std::int64_t cached_tokens, bool returns) {
  std::erase_if(unpublished_, [&](SequenceRef one) { return &*one == &sequence; });
  final_blocks_ -= sequence.blocks.groups.empty() ? 0 : final_blocks(sequence);
  kv_.release(sequence.request(), sequence.blocks, sequence.computed_tokens, cached_tokens,
              returns);
}

void Scheduler::release_leaver(Sequence& sequence, std::int64_t cached_tokens, bool is_in_flight) {
  if (guards_pulls_ && is_in_flight) {
    unfreed_.push_back({sequence, cached_tokens});
  } else {
    release(sequence, cached_tokens);
  }
}

void Scheduler::release_unfreed() {
  for (; !unfreed_.empty() && unfreed_.front().is_due; unfreed_.pop_front()) {
    release(unfreed_.front().sequence, unfreed_.front().cached_tokens);
  }
  for (Unfreed& unfreed : unfreed_) {
    unfreed.is_due = true;
  }
}

void Scheduler::retire(SequenceRef sequence, std::vector<RequestProgress>& ended) {
  Sequences& home = sequence->phase == Phase::evicted ? evicted_ : running_;
  std::erase(finishing_, sequence);
  slots_.running.add(sequence->adapter, &home == &running_ ? -1 : 0);
  input_tokens_ -= sequence->request().input_tokens;
  close_ttft_parts(*sequence, settings_.role);
  if (settings_.scheduler_rules.guards_pulled_blocks && settings_.role != PoolRole::both &&
      &home == &running_) {
    kv_.slide(sequence->request(), sequence->blocks, sequence->computed_tokens);
  }
  if (settings_.role == PoolRole::prefill) {
    in_transfer_.splice(in_transfer_.end(), home, sequence);
    in_transfer_by_id_[sequence->request().attempt_id()] = sequence;
    ended.push_back(sequence->progress);
  } else {
    release_leaver(*sequence, defers_output_ ? sequence->known_tokens : sequence->computed_tokens,
                   sequence->overruns);
    ended.push_back(std::move(sequence->progress));
    home.erase(sequence);
  }
  policy_->on_room_freed(*this);
}

Sequences Scheduler::abort(AttemptId attempt) {
  const auto is_it = [&](const Sequence& one) {
    return one.request().attempt_id() == attempt && !one.is_aborted;
  };
  const bool ends_late = settings_.role == PoolRole::both && lanes_.size() == 1 &&
                         (defers_output_ || settings_.scheduler_rules.projects_decodes);
  Sequences gone;
  std::int64_t cached_tokens = 0;
  bool is_in_flight = false;
  if (const auto runs = std::ranges::find_if(running_, is_it); runs != running_.end()) {
    cached_tokens = ends_late ? 0 : cached_tokens_of(*runs);
    if (ends_late && (defers_output_ || runs->phase != Phase::prefilling)) {
      leave_running_copy(runs);
    }
    is_in_flight = lanes_.size() == 1 &&
                   chunk_in_flight(*runs, computed_tokens_of(*runs)).new_tokens > 0 &&
                   (runs->phase != Phase::finishing || runs->overruns ||
                    std::ranges::count(batch_.finishing, runs) > 0);
    stop(runs);
    gone.splice(gone.end(), running_, runs);
  } else if (const auto ends = std::ranges::find_if(evicted_, is_it); ends != evicted_.end()) {
    gone.splice(gone.end(), evicted_, ends);
  } else if (settings_.role == PoolRole::decode && in_transfer_by_id_.contains(attempt)) {
    gone.splice(gone.end(), in_transfer_, extract(in_transfer_by_id_, attempt).value());
  }
  bool makes_room = true;
  for (SequenceQueue* queue : {&received_, &waiting_}) {
    const auto waits =
        gone.empty() ? std::ranges::find_if(queue->all(), is_it) : queue->all().end();
    if (waits != queue->all().end()) {
      // One that waits behind another was in nobody's way.
      makes_room = queue == &received_ || waits == queue->all().begin();
      queue->take(waits, gone);
    }
  }
  for (Sequence& sequence : gone) {
    const std::int64_t input = sequence.request().input_tokens;
    const std::int64_t generated = sequence.known_tokens - input;
    sequence.progress.generated_tokens = static_cast<std::int32_t>(generated);
    sequence.progress.prefilled_tokens =
        static_cast<std::int32_t>(generated > 0 ? input : sequence.computed_tokens);
    input_tokens_ -= input;
    release_leaver(sequence, cached_tokens, is_in_flight);
    if (makes_room && !ends_late) {
      policy_->on_room_freed(*this);
    }
  }
  return gone;
}

void Scheduler::end_transfer(AttemptId attempt, Time at) {
  const auto found = extract(in_transfer_by_id_, attempt);
  if (!found) {
    return;
  }
  const auto sequence = *found;
  prefetch_object(*sequence);
  if (settings_.role == PoolRole::prefill) {
    release(*sequence, sequence->computed_tokens);
    in_transfer_.erase(sequence);
  } else {
    sequence->progress.ttft_parts[ttft_part::kv_transfer] = at - sequence->started_at;
    received_.put(in_transfer_, sequence, by_priority_ ? End::front : End::back);
  }
  policy_->on_room_freed(*this);
}

std::optional<Request> Scheduler::fail_transfer(AttemptId attempt) {
  const auto found = extract(in_transfer_by_id_, attempt);
  if (!found) {
    return std::nullopt;
  }
  const auto sequence = *found;
  release(*sequence, 0);
  Request request = sequence->request();
  input_tokens_ -= request.input_tokens;
  in_transfer_.erase(sequence);
  policy_->on_room_freed(*this);
  return request;
}

bool Scheduler::unblock(std::vector<RequestProgress>& ended) {
  if (can_start_received() || turn_ != Turn::free || !aborted_.empty() || has_given_up()) {
    return true;  // The step preempted a request and so freed its seat, or left the turn unused.
  }
  if (batch_.has_preempted && !running_.empty()) {
    return true;  // The victim kept the others out of the step.
  }
  if (waiting_.empty() || !running_.empty() || !in_transfer_.empty()) {
    return false;
  }
  if (!batch_.has_preempted) {
    ended.push_back({head().request(), Outcome::exceeds_kv_cache});
    abort(head().request().attempt_id());
  }
  return true;
}

void Scheduler::list_sampled(std::vector<SequenceRef>& sampled) const {
  const bool decodes = batch_.stalled_requests == 0;
  const std::vector<SequenceRef>& some = decodes ? batch_.finishing : batch_.prefilled;
  sampled.insert(sampled.end(), some.begin(), some.end());
  if (decodes) {
    decoding_->list(sampled);
  }
}

void Scheduler::list_requests(std::vector<Request>& requests) const {
  for (const auto* queue :
       {&waiting_.all(), &running_, &evicted_, &in_transfer_, &received_.all()}) {
    if (queue == &in_transfer_ && settings_.role == PoolRole::prefill) {
      continue;
    }
    for (const Sequence& sequence : *queue) {
      if (!sequence.is_aborted) {
        requests.push_back(sequence.request());
      }
    }
  }
}

EngineCounts Scheduler::counts() const {
  EngineCounts counts{.totals = totals_};
  counts.running = std::ssize(running_);
  counts.waiting = waiting_requests();
  counts.usable_blocks = kv_.usable_blocks();
  counts.used_blocks = counts.usable_blocks - kv_.free_blocks();
  return counts;
}

void Scheduler::note(Footprint& footprint) const {
  footprint.add_until(this, totals_.transfers);
  footprint.add_bytes(batch_.prefills.data(), 1);
  for (const auto* list : {&batch_.prompts, &batch_.started, &batch_.prefilled, &batch_.finishing,
                           &finishing_, &unpublished_}) {
    footprint.add_bytes(list->data(), 1);
  }
  kv_.note(footprint);
  decoding_->note(footprint);
}

Node Scheduler::describe() const {
  const auto first_of = [&](const Sequences& queue) {
    constexpr std::size_t most_shown = 20;
    Node shown = Node::list();
    for (auto next = queue.begin(); next != queue.end() && shown.children().size() < most_shown;) {
      Sequence sequence = *next++;
      if (sequence.phase == Phase::decoding) {
        lanes_[sequence.lane].refresh(sequence);
      }
      const Request& request = sequence.request();
      shown.append(
          Node::map({{"id", request.id},
                     {"input_tokens", request.input_tokens},
                     {"output_tokens", request.output_tokens},
                     {"produced_tokens", sequence.known_tokens - request.input_tokens},
                     {"kv_blocks", kv_.held_blocks(sequence.blocks, sequence.computed_tokens)}}));
    }
    return shown;
  };
  Node state = Node::map({{"first_running", first_of(running_)},
                          {"first_waiting", first_of(waiting_.all())},
                          {"running", running_.size()},
                          {"waiting", waiting_.size()},
                          {"kv_blocks", kv_.layout().blocks},
                          {"kv_blocks_used", counts().used_blocks},
                          {"in_transfer", in_transfer_.size()},
                          {"prefix_cache_hit_tokens", totals_.hit_tokens},
                          {"preemptions", totals_.preemptions}});
  return own_ ? state.set("values", own_->inspect()) : state;
}

}  // namespace orrery
