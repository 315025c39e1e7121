#include "lp/engine/policies/sglang_admission.hpp"

#include <algorithm>
#include <limits>
#include <unordered_set>
#include <vector>

#include "lp/engine/policies/sglang.hpp"

namespace orrery {
namespace {

std::int64_t foreseen(std::int64_t output_tokens) {
  return std::min(output_tokens, SglangPolicy::most_tokens_foreseen);
}

}  // namespace

SglangAdmission::SglangAdmission(Scheduler& scheduler, Misses& misses)
    : scheduler_(scheduler),
      settings_(scheduler.settings()),
      kv_(scheduler.kv()),
      misses_(misses),
      page_(kv_.layout().groups.back().block_tokens),
      budget_(settings_.max_num_batched_tokens) {
  if (!settings_.enable_chunked_prefill) {
    budget_ = settings_.max_prefill_tokens > 0 ? settings_.max_prefill_tokens : budget_;
  } else if (settings_.enable_mixed_chunk) {
    claimed_tokens_ = scheduler.running_requests() - scheduler.prefilling_requests();
    budget_ -= claimed_tokens_;
  }
}

std::int64_t SglangAdmission::tokens_in(std::int64_t blocks) const {
  return blocks * page_ / std::ssize(kv_.layout().groups);
}

std::int64_t SglangAdmission::unclaimed_tokens() const {
  return tokens_in(kv_.free_blocks() + taken_blocks_) - claimed_tokens_;
}

std::int64_t SglangAdmission::most_tokens_to_come() const {
  const std::int64_t used_blocks = kv_.usable_blocks() - kv_.free_blocks();
  return tokens_in(scheduler_.final_blocks_of_holders() - used_blocks) +
         scheduler_.running_requests() * (page_ + 3);
}

std::int64_t SglangAdmission::tokens_to_come(const Sequence& sequence) const {
  return sequence.final_tokens - scheduler_.seen_tokens(sequence);
}

std::int64_t SglangAdmission::spare_tokens(std::int64_t enough) {
  const std::int64_t tokens = unclaimed_tokens() - claimed_output_;
  if (tokens - most_tokens_to_come() >= enough) {
    return enough;
  }
  if (!running_output_) {
    running_output_ = 0;
    for (const Sequence& sequence : scheduler_.running()) {
      const bool decodes = sequence.phase != Sequence::Phase::prefilling;
      *running_output_ += decodes ? foreseen(tokens_to_come(sequence)) : 0;
    }
  }
  return std::min(enough, tokens - *running_output_);
}

std::int64_t SglangAdmission::peak_growth(const RadixTree::Node* prefix) const {
  struct Life {
    std::int64_t to_come = 0;
    /// What it frees at its end, of the tokens that it has now.
    std::int64_t frees = 0;
    const RadixTree::Node* prefix = nullptr;
  };
  const Sequence& head = scheduler_.head();
  std::vector<Life> lives{{tokens_to_come(head), head.known_tokens, prefix}};
  for (const Sequence& sequence : scheduler_.running()) {
    lives.push_back(
        {tokens_to_come(sequence), scheduler_.seen_tokens(sequence), sequence.blocks.prefix});
  }
  std::ranges::sort(lives, {}, &Life::to_come);
  // A shared prefix is freed by the last of its holders to end.
  std::unordered_set<const RadixTree::Node*> seen;
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot parse the reversed view.
  for (auto life = lives.rbegin(); life != lives.rend(); ++life) {
    if (life->prefix != nullptr) {
      life->frees -= (life->prefix->end - RadixTree::unseen_blocks(life->prefix, seen)) * page_;
    }
  }
  // The cache is fullest just before one of them ends.
  std::int64_t peak = 0;
  std::int64_t freed = 0;
  std::int64_t alive = std::ssize(lives);
  for (const Life& life : lives) {
    peak = std::max(peak, (life.to_come + 1) * alive-- - freed);
    freed += life.frees;
  }
  return peak;
}

bool SglangAdmission::head_fits(const KvManager::Hit& hit, const RadixTree::Node* prefix) {
  const Sequence& head = scheduler_.head();
  const std::int64_t room = unclaimed_tokens() - tokens_in(hit.unheld_blocks) -
                            paged(head.known_tokens - hit.tokens) - page_ - paged(rest_of_prompt_);
  return most_tokens_to_come() + tokens_to_come(head) + 1 < room || peak_growth(prefix) < room;
}

void SglangAdmission::claim_chunk() {
  const Sequence& sequence = *scheduler_.batch().prompts.back();
  const auto [tokens, before] = sequence.last_chunk;
  budget_ -= paged(tokens);
  claimed_tokens_ += paged(tokens) + page_;
  taken_blocks_ +=
      (paged(before + tokens) - paged(before)) / page_ * std::ssize(kv_.layout().groups);
  const std::int64_t rest = sequence.known_tokens - sequence.computed_tokens;
  rest_of_prompt_ += rest;
  claimed_output_ += rest == 0 ? foreseen(sequence.request().output_tokens) : 0;
}

bool SglangAdmission::continue_prompt() {
  // Ranks that take turns count on a prompt to go on.
  const bool yields = !scheduler_.policy().takes_turns(settings_);
  if (!scheduler_.continue_prompt(yields ? spare_tokens(budget_) : budget_)) {
    return false;
  }
  claim_chunk();
  return true;
}

bool SglangAdmission::take_seat_for_head() {
  std::vector<SequenceRef> victims = SglangPolicy::outranked_by_head(scheduler_);
  if (victims.empty()) {
    return false;
  }
  // SGLang takes a prompt that it has not yet looked up to need no room.
  const Sequence& head = scheduler_.head();
  const auto miss = misses_.find(head.place.ticket);
  const std::int64_t needed =
      foreseen(head.request().output_tokens) +
      (miss != misses_.end() ? miss->second
                             : head.last_chunk.cached_tokens + head.last_chunk.new_tokens);
  std::int64_t lacking = needed - spare_tokens(needed);
  auto end = victims.begin();
  do {
    lacking -= foreseen(tokens_to_come(**end));
  } while (++end != victims.end() && lacking > 0);
  if (lacking > 0) {
    return false;
  }
  victims.erase(end, victims.end());
  std::ranges::sort(victims, {}, [](SequenceRef victim) { return victim->admission; });
  for (const auto victim : victims) {
    scheduler_.retract(victim);
    const std::int64_t others = scheduler_.running_requests() - scheduler_.prefilling_requests();
    kv_.keep_vacant(paged(others * SglangPolicy::tokens_foreseen_after_retraction) / page_ -
                    taken_blocks_);
  }
  running_output_.reset();
  return true;
}

std::int64_t SglangAdmission::chunk_of_head(std::int64_t missing_tokens) const {
  if (!settings_.enable_chunked_prefill) {
    return scheduler_.batch().prefills.empty() || paged(missing_tokens) < budget_ ? missing_tokens
                                                                                  : 0;
  }
  if (paged(missing_tokens) <= budget_) {
    return missing_tokens;
  }
  // Only one prompt can be part-way.
  return scheduler_.has_partial_prompt() ? 0 : budget_ / page_ * page_;
}

bool SglangAdmission::fill_step() {
  bool is_full = scheduler_.prefilling_requests() > 0 && !continue_prompt();
  // Once the seats were all taken, each further request of the step must take one from another.
  bool is_crowded = false;
  while (!is_full && scheduler_.has_head() && scheduler_.turn() != Turn::prompts_wait &&
         (has_budget() || !has_spare_tokens())) {
    is_crowded = is_crowded || !scheduler_.has_seat_for_head();
    if (is_crowded && !take_seat_for_head()) {
      break;
    }
    const Sequence& head = scheduler_.head();
    const RadixTree::Node* prefix = kv_.renew(head.request(), head.known_tokens - 1);
    const KvManager::Hit hit = scheduler_.hit_of_head();
    const std::int64_t ticket = head.place.ticket;
    if (settings_.serves_by_priority()) {
      misses_[ticket] = head.known_tokens - hit.tokens;
    }
    is_full = !head_fits(hit, prefix);
    std::int64_t chunk = is_full ? 0 : chunk_of_head(head.known_tokens - hit.tokens);
    if (chunk <= 0 || !scheduler_.admit_head(chunk, Scheduler::Room::chunk)) {
      break;
    }
    misses_.erase(ticket);
    claim_chunk();
    is_full = !has_spare_tokens();
  }
  if (const Batch& batch = scheduler_.batch(); !batch.prefills.empty()) {
    // It evicts enough for each prompt to begin a page more than its tokens fill.
    const std::int64_t spare_pages = page_ > 1 ? std::ssize(batch.prefills) : 0;
    kv_.keep_vacant(paged(batch.prefill_tokens()) / page_ + spare_pages - taken_blocks_);
  }
  return is_full;
}

}  // namespace orrery
