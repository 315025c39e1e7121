#include "lp/engine/scheduler/sequence_queue.hpp"

#include <iterator>
#include <limits>

namespace orrery {

void SequenceQueue::put(Sequences& from, SequenceRef sequence, End end) {
  Place& place = sequence->place;
  if (end == End::back || !by_priority_) {
    ++tickets_;
    place.ticket = end == End::back ? tickets_ : -tickets_;
  }
  auto next = end == End::back ? sequences_.cend() : sequences_.cbegin();
  if (by_priority_) {
    const auto behind = std::next(index_->by_place.emplace(place, sequence).first);
    next = behind == index_->by_place.end() ? sequences_.cend() : behind->second;
  }
  if (has_adapters_) {
    index_->by_adapter.emplace(std::pair(sequence->adapter, place), sequence);
  }
  sequences_.splice(next, from, sequence);
}

SequenceRef SequenceQueue::take(Position sequence, Sequences& to) {
  if (by_priority_) {
    index_->by_place.erase(sequence->place);
  }
  if (has_adapters_) {
    index_->by_adapter.erase({sequence->adapter, sequence->place});
  }
  to.splice(to.end(), sequences_, sequence);
  return std::prev(to.end());
}

SequenceQueue::Position SequenceQueue::first_with_slot(const AdapterSlots& slots) const {
  auto best = sequences_.end();
  const auto consider = [&](std::uint16_t adapter) {
    const auto own =
        index_->by_adapter.lower_bound({adapter, {std::numeric_limits<std::int64_t>::min()}});
    if (own != index_->by_adapter.end() && own->first.first == adapter &&
        (best == sequences_.end() || own->second->place < best->place)) {
      best = own->second;
    }
  };
  consider(0);
  for (const auto& entry : slots.running) {
    consider(entry.first);
  }
  return best;
}

}  // namespace orrery
