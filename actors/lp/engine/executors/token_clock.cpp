#include "lp/engine/executors/token_clock.hpp"

namespace orrery {

void TokenClock::interrupt(const std::vector<SequenceRef>& sequences) {
  for (const auto sequence : sequences) {
    if (std::erase(latecomers_, sequence) == 0) {
      sequence->last_token_at = shared_token_at_;
    }
  }
}

void TokenClock::step(const Batch& batch, Time end) {
  if (const auto requests = static_cast<std::size_t>(batch.decodes.decode_requests); requests > 0) {
    if (requests > latecomers_.size()) {
      gaps_.add(end - shared_token_at_, requests - latecomers_.size());
    }
    for (const auto sequence : latecomers_) {
      gaps_.add(end - sequence->last_token_at);
    }
    latecomers_.clear();
  }
  if (batch.stalled_requests == 0) {
    shared_token_at_ = end;
  }
  for (const auto sequence : batch.prefilled) {
    if (sequence->known_tokens == sequence->progress.request.input_tokens + 1) {
      sequence->progress.first_token_at = end;
    } else {
      gaps_.add(end - sequence->last_token_at);
    }
    sequence->last_token_at = end;
    if (batch.stalled_requests > 0 && sequence->phase == Sequence::Phase::decoding) {
      latecomers_.push_back(sequence);
    }
  }
}

}  // namespace orrery
