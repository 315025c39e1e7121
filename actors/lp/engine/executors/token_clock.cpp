#include "lp/engine/executors/token_clock.hpp"

#include <algorithm>
#include <cmath>

namespace orrery {

std::int64_t steps_between_chunks(const EngineSettings& settings) {
  const double tokens_per_step =
      settings.scheduler_rules.streams_by_steps ? 1 : settings.speculative.acceptance_length;
  return std::llround(std::ceil(static_cast<double>(settings.stream_interval) / tokens_per_step));
}

void TokenClock::regroup(const Batch& batch) {
  for (const auto* joining : {&batch.adopted, &batch.resumed}) {
    for (const auto sequence : *joining) {
      if (gathers()) {
        await_chunk(sequence);
      } else {
        latecomers_.push_back(sequence);
      }
    }
  }
  for (const auto sequence : batch.interrupted) {
    if (gathers()) {
      cancel_chunk(sequence);
    } else if (std::erase(latecomers_, sequence) == 0) {
      sequence->last_token_at = shared_token_at_;
    }
  }
}

void TokenClock::step_with_changes(const Batch& batch, Time end) {
  const std::int64_t requests = batch.decodes.requests;
  if (requests > 0 && gathers()) {
    for (const auto sequence : batch.finishing) {
      if (cancel_chunk(sequence)) {
        gaps_.add(sequence->request(), end - sequence->last_token_at);
      }
    }
    send_chunks(end);
  } else if (requests > 0) {
    send_every_token(batch, end);
  }
  if (batch.stalled_requests == 0) {
    shared_token_at_ = end;
  }
  for (const auto sequence : batch.prefilled) {
    if (sequence->known_tokens == sequence->progress.request.input_tokens + 1 ||
        sequence->progress.first_token_at == Time()) {
      sequence->progress.first_token_at = end;
    } else {
      gaps_.add(sequence->request(), end - sequence->last_token_at);
    }
    sequence->last_token_at = end;
    if (sequence->phase == Sequence::Phase::decoding && gathers()) {
      await_chunk(sequence);
    } else if (sequence->phase == Sequence::Phase::decoding && batch.stalled_requests > 0) {
      latecomers_.push_back(sequence);
    }
  }
}

void TokenClock::steady_steps(std::span<const std::int64_t> durations_ns, std::int64_t requests,
                              const CohortCounts& cohorts, Time end) {
  if (gathers()) {
    for (const std::int64_t duration_ns : durations_ns) {
      shared_token_at_ = shared_token_at_ + Time::from_ns(duration_ns);
      send_chunks(shared_token_at_);
    }
  } else {
    cohorts.for_each(requests, [&](Cohort cohort, std::uint64_t count) {
      gaps_.of(cohort).add_each(durations_ns, count);
    });
  }
  shared_token_at_ = end;
}

void TokenClock::await_chunk(SequenceRef sequence) {
  chunk_of_[&*sequence] = chunks_.insert(chunks_.end(), {decode_steps_ + stream_steps_, sequence});
}

bool TokenClock::cancel_chunk(SequenceRef sequence) {
  const auto found = chunk_of_.extract(&*sequence);
  if (found) {
    chunks_.erase(found.mapped());
  }
  return !found.empty();
}

void TokenClock::send_chunks(Time end) {
  for (++decode_steps_; !chunks_.empty() && chunks_.front().due == decode_steps_;) {
    Chunk& chunk = chunks_.front();
    gaps_.add(chunk.sequence->request(), end - chunk.sequence->last_token_at);
    chunk.sequence->last_token_at = end;
    chunk.due += stream_steps_;
    chunks_.splice(chunks_.end(), chunks_, chunks_.begin());
  }
}

void TokenClock::send_every_token(const Batch& batch, Time end) {
  if (latecomers_.empty()) {
    return add_gaps(batch.decodes.requests, batch.decode_cohorts, end - shared_token_at_);
  }
  punctual_ = batch.decode_cohorts;
  for (const auto sequence : latecomers_) {
    punctual_.add(sequence->request(), -1);
  }
  add_gaps(batch.decodes.requests - std::ssize(latecomers_), punctual_, end - shared_token_at_);
  for (const auto sequence : latecomers_) {
    gaps_.add(sequence->request(), end - sequence->last_token_at);
  }
  latecomers_.clear();
}

}  // namespace orrery
