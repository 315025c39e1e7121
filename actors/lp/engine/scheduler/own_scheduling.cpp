// Where the scheduler consults a user's policy.

#include <algorithm>

#include "lp/engine/scheduler/scheduler.hpp"

namespace orrery {

void Scheduler::prepare_own_step(Time now) {
  now_ = now;
  if (!sorts_this_step()) {
    return;
  }
  const EngineCounts before = counts();
  Sequences unsorted;
  while (!waiting_.empty()) {
    waiting_.take(waiting_.all().begin(), unsorted);
  }
  while (!unsorted.empty()) {
    unsorted.front().place.priority = own_->priority(unsorted.front(), before, now);
    waiting_.put(unsorted, unsorted.begin(), End::front);
  }
}

bool Scheduler::sorts_this_step() const {
  return own_ && own_->sorts_each_step() && has_seat_for_head();
}

bool Scheduler::own_policy_admits_head() {
  // With nothing in the engine, no later step would come at which to ask again.
  return own_->admits(head(), counts(), now_) || holders() == 0;
}

SequenceRef Scheduler::own_victim() {
  std::vector<SequenceRef> all;
  for (auto sequence = running_.begin(); sequence != running_.end(); ++sequence) {
    all.push_back(sequence);
  }
  put_own_victim_last(all);
  return all.back();
}

void Scheduler::put_own_victim_last(std::vector<SequenceRef>& candidates) {
  if (!own_) {
    return;
  }
  running();  // It brings their counts up to date.
  std::vector<SequenceRef> by_admission = candidates;
  std::ranges::sort(by_admission, {}, [](SequenceRef sequence) { return sequence->admission; });
  if (const auto chosen = own_->victim(by_admission, counts(), now_)) {
    const auto place = std::ranges::find(candidates, *chosen);
    std::rotate(place, place + 1, candidates.end());
  }
}

}  // namespace orrery
