#include "lp/engine/scheduler.hpp"

#include <algorithm>
#include <utility>

namespace orrery {
namespace {

using Phase = Sequence::Phase;

/// A prefill pool samples one token, which the decode pool samples again.
std::int64_t final_tokens_of(const Request& request, PoolRole role) {
  return request.input_tokens + (role == PoolRole::prefill ? 1 : request.output_tokens);
}

}  // namespace

Scheduler::Scheduler(const EngineSettings& settings, const KvLayout& kv)
    : settings_(settings),
      blocks_(settings, kv),
      // Every running request must fit into a step, with its draft tokens.
      seats_(tokens_per_decode() == 1
                 ? settings.max_num_seqs
                 : std::min(settings.max_num_seqs,
                            settings.max_num_batched_tokens / tokens_per_decode())),
      lanes_(settings.pipeline_parallel_size, {blocks_.layout(), blocks_.block_size()}) {
  decoding_ = lanes_.data();
}

std::optional<Outcome> Scheduler::rejection(const Request& request) const {
  if (request.input_tokens <= 0 || request.output_tokens <= 0) {
    return Outcome::no_tokens;
  }
  if (request.input_tokens + request.output_tokens > settings_.max_model_len) {
    return Outcome::exceeds_max_model_len;
  }
  // The last token never gets KV.
  if (blocks_.blocks_for(final_tokens_of(request, settings_.role) - 1) > blocks_.usable_blocks()) {
    return Outcome::exceeds_kv_cache;
  }
  return std::nullopt;
}

void Scheduler::enqueue(Ending so_far, Time now) {
  Sequence& sequence =
      waiting_.emplace_back(Sequence{.ending = std::move(so_far), .queued_at = now});
  sequence.known_tokens = sequence.ending.request.input_tokens;
  sequence.final_tokens = final_tokens_of(sequence.ending.request, settings_.role);
  blocks_.introduce(sequence);
}

const Batch& Scheduler::compose(std::size_t lane) {
  decoding_ = &lanes_[lane];
  batch_.clear();
  fill_batch();
  batch_.stalled_requests = batch_.decodes.decode_requests == 0 ? decoding_->size() : 0;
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
  return batch_;
}

void Scheduler::fill_batch() {
  const std::int64_t preemptions_before = totals_.preemptions;
  decode_all();
  std::int64_t budget =
      settings_.max_num_batched_tokens - batch_.decodes.decode_requests * tokens_per_decode();
  if (is_prefilling()) {
    const Sequence& last = running_.back();
    const std::int64_t reached = std::min(last.known_tokens, last.computed_tokens + budget);
    if (blocks_.blocks_for(reached) - last.held_blocks > blocks_.free_blocks()) {
      preempt(std::prev(running_.end()));
    } else {
      prefill_last(budget);
    }
  }
  admit_received(budget);
  while (totals_.preemptions == preemptions_before && can_admit_head(budget)) {
    admit_head(budget, false);
  }
}

bool Scheduler::would_admit() const {
  // Decoding only takes blocks away, and with them hits.
  return can_admit_head(settings_.max_num_batched_tokens - decoding_->size());
}

std::int64_t Scheduler::next_gain() const {
  const double length = settings_.speculative.acceptance_length;
  const auto gained_in = [&](std::int64_t steps) {
    return static_cast<std::int64_t>(static_cast<double>(steps) * length);
  };
  return length == 1 ? 1 : gained_in(decode_steps_ + 1) - gained_in(decode_steps_);
}

std::int64_t Scheduler::blocks_needed_by(const Sequence& sequence, std::int64_t gain) const {
  const bool decodes = sequence.phase == Phase::decoding && &lanes_[sequence.lane] == decoding_;
  return decodes ? decoding_->blocks_needed_by(sequence, gain) : 0;
}

std::int64_t Scheduler::blocks_for_decoding() const {
  const std::int64_t gain = next_gain();
  if (gain == 1) {
    return decoding_->blocks_needed(1);
  }
  std::int64_t needed = 0;
  for (const Sequence& sequence : running_) {
    needed += blocks_needed_by(sequence, gain);
  }
  return needed;
}

void Scheduler::decode_all() {
  const std::int64_t gain = next_gain();
  // Over several tokens this overstates the need of a request that finishes.
  const bool has_room = decoding_->blocks_needed(gain) <= blocks_.free_blocks();
  if (!has_room) {
    preempt_for_decoding(gain);
  }
  batch_.decodes = decoding_->next_batch();
  if (decoding_->size() == 0) {
    return;
  }
  ++decode_steps_;
  for (std::int64_t token = 0; token < gain; ++token) {
    if (has_room) {
      blocks_.allocate(decoding_->blocks_needed(1));
    }
    totals_.generated_tokens += decoding_->size();
    batch_.decoded_tokens += decoding_->size();
    decoding_->advance(1, batch_.finishing);
  }
  if (gain > 1) {
    std::ranges::sort(batch_.finishing, {}, [](SequenceRef done) { return done->admission; });
  }
}

void Scheduler::preempt_for_decoding(std::int64_t gain) {
  for (auto sequence = running_.begin(); sequence != running_.end(); ++sequence) {
    const std::int64_t needed = blocks_needed_by(*sequence, gain);
    while (needed > blocks_.free_blocks()) {
      const auto victim = std::prev(running_.end());
      preempt(victim);
      if (victim == sequence) {
        return;
      }
    }
    blocks_.allocate(needed);
  }
}

bool Scheduler::can_admit_head(std::int64_t budget) const {
  if (budget <= 0 || !has_seat_for_head()) {
    return false;
  }
  const Sequence& head = waiting_.front();
  const BlockTable::Match match = blocks_.look_up(head);
  return blocks_.blocks_for(head.known_tokens) - match.blocks_in_use <= blocks_.free_blocks() &&
         (settings_.enable_chunked_prefill || budget == settings_.max_num_batched_tokens ||
          head.known_tokens - match.tokens <= budget);
}

void Scheduler::admit_head(std::int64_t& budget, bool takes_whole_prompt) {
  const auto sequence = waiting_.begin();
  const std::int64_t hit = blocks_.look_up(*sequence).tokens;
  const std::int64_t loaded = blocks_.take_match(*sequence, hit);
  const bool is_new = sequence->admission == 0;
  const bool awaits_kv = is_new && settings_.role == PoolRole::decode;
  batch_.loaded_tokens += awaits_kv ? 0 : loaded;
  if (takes_whole_prompt || awaits_kv) {
    blocks_.grow(*sequence, sequence->known_tokens);
  }
  // As in vLLM, what a preempted request finds of its own counts as no hit.
  if (is_new) {
    batch_.started.push_back(sequence);
    sequence->ending.cached_tokens += awaits_kv ? 0 : hit;
    totals_.prompt_tokens += sequence->known_tokens;
    totals_.queried_tokens += blocks_.is_caching() ? sequence->known_tokens : 0;
    totals_.hit_tokens += awaits_kv ? hit - loaded : hit;
    totals_.cpu_hit_tokens += awaits_kv ? 0 : loaded;
  }
  if (awaits_kv) {
    // What was on the CPU comes with the rest.
    batch_.pulls.push_back({sequence->ending.request.id, sequence->known_tokens - hit + loaded});
    in_transfer_.splice(in_transfer_.end(), waiting_, sequence);
    in_transfer_by_id_[sequence->ending.request.id] = sequence;
    return;
  }
  start(waiting_, budget);
}

void Scheduler::admit_received(std::int64_t& budget) {
  while (budget > 0 && can_admit_received()) {
    start(received_, budget);
  }
}

void Scheduler::start(std::list<Sequence>& from, std::int64_t& budget) {
  running_.splice(running_.end(), from, from.begin());
  running_.back().admission = ++admissions_;
  running_.back().phase = Phase::prefilling;
  prefill_last(budget);
}

void Scheduler::prefill_last(std::int64_t& budget) {
  const auto sequence = std::prev(running_.end());
  const std::int64_t left = sequence->known_tokens - sequence->computed_tokens;
  const std::int64_t grant = settings_.enable_chunked_prefill ? std::min(left, budget) : left;
  batch_.prefills.push_back({grant, sequence->computed_tokens});
  budget -= grant;
  sequence->computed_tokens += grant;
  blocks_.grow(*sequence, sequence->computed_tokens);
  blocks_.publish(*sequence);
  if (grant == left) {
    batch_.prefilled.push_back(sequence);
  }
}

void Scheduler::preempt(SequenceRef victim, std::optional<std::int64_t> kept_tokens) {
  if (victim->phase == Phase::decoding) {
    lanes_[victim->lane].leave(victim);
    batch_.interrupted.push_back(victim);
  }
  const bool returns = victim->phase != Phase::finishing;
  victim->computed_tokens = kept_tokens.value_or(victim->computed_tokens);
  blocks_.release(*victim, returns);
  victim->phase = returns ? Phase::waiting : Phase::evicted;
  std::list<Sequence>& destination = returns ? waiting_ : evicted_;
  destination.splice(destination.begin(), running_, victim);
  ++victim->ending.preemptions;
  ++totals_.preemptions;
}

Ending Scheduler::retire(SequenceRef sequence) {
  std::list<Sequence>& home = sequence->phase == Phase::evicted ? evicted_ : running_;
  if (settings_.role == PoolRole::prefill) {
    in_transfer_.splice(in_transfer_.end(), home, sequence);
    in_transfer_by_id_[sequence->ending.request.id] = sequence;
    return sequence->ending;
  }
  blocks_.release(*sequence, false);
  Ending ending = std::move(sequence->ending);
  home.erase(sequence);
  return ending;
}

void Scheduler::end_transfer(std::uint64_t request_id) {
  const auto found = in_transfer_by_id_.extract(request_id);
  if (!found) {
    return;
  }
  const auto sequence = found.mapped();
  if (settings_.role == PoolRole::prefill) {
    blocks_.release(*sequence, false);
    in_transfer_.erase(sequence);
    return;
  }
  // The last token is computed again, for its logits.
  sequence->computed_tokens = sequence->known_tokens - 1;
  received_.splice(received_.end(), in_transfer_, sequence);
}

void Scheduler::list_requests(std::vector<Request>& requests) const {
  for (const auto* queue : {&waiting_, &running_, &evicted_, &in_transfer_, &received_}) {
    for (const Sequence& sequence : *queue) {
      requests.push_back(sequence.ending.request);
    }
  }
}

EngineCounts Scheduler::counts() const {
  EngineCounts counts{.totals = totals_};
  counts.running = std::ssize(running_);
  counts.waiting = std::ssize(waiting_) + std::ssize(received_) +
                   (settings_.role == PoolRole::decode ? std::ssize(in_transfer_) : 0);
  counts.usable_blocks = blocks_.usable_blocks();
  counts.used_blocks = counts.usable_blocks - blocks_.free_blocks();
  return counts;
}

void Scheduler::note(Footprint& footprint) const {
  footprint.add(*this);
  footprint.add_items(batch_.finishing);
  decoding_->note(footprint);
}

Node Scheduler::describe() const {
  const auto first_of = [&](const std::list<Sequence>& queue) {
    constexpr std::size_t most_shown = 20;
    Node shown = Node::list();
    for (auto next = queue.begin(); next != queue.end() && shown.children().size() < most_shown;) {
      Sequence sequence = *next++;
      if (sequence.phase == Phase::decoding) {
        lanes_[sequence.lane].refresh(sequence);
      }
      const Request& request = sequence.ending.request;
      shown.append(Node::map({{"id", request.id},
                              {"input_tokens", request.input_tokens},
                              {"output_tokens", request.output_tokens},
                              {"produced_tokens", sequence.known_tokens - request.input_tokens},
                              {"kv_blocks", sequence.held_blocks}}));
    }
    return shown;
  };
  return Node::map({{"first_running", first_of(running_)},
                    {"first_waiting", first_of(waiting_)},
                    {"running", running_.size()},
                    {"waiting", waiting_.size()},
                    {"kv_blocks", blocks_.layout().blocks},
                    {"kv_blocks_used", counts().used_blocks},
                    {"in_transfer", in_transfer_.size()},
                    {"prefix_cache_hit_tokens", totals_.hit_tokens},
                    {"preemptions", totals_.preemptions}});
}

std::int64_t Scheduler::steady_steps(std::int64_t limit) const {
  if (decoding_->size() == 0 || is_prefilling() || can_admit_received() || would_admit()) {
    return 0;
  }
  return decoding_->steps_within(blocks_.free_blocks(),
                                 std::min(limit, decoding_->steps_to_change()));
}

void Scheduler::skip(std::int64_t steps) {
  blocks_.allocate(decoding_->blocks_needed(steps));
  totals_.generated_tokens += steps * decoding_->size();
  decode_steps_ += steps;
  decoding_->advance(steps, batch_.finishing);
}

}  // namespace orrery
