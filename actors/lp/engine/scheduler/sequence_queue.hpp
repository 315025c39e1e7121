#pragma once

#include <map>
#include <memory>

#include "lp/engine/scheduler/adapter_slots.hpp"
#include "lp/engine/scheduler/sequence.hpp"

namespace orrery {

/// Requests that wait, in the order of their `place`. With priorities or LoRA adapters it keeps
/// an index, so that no operation walks a long queue.
class SequenceQueue {
 public:
  using Position = Sequences::const_iterator;
  /// With priorities, `front` is the place that the request had before, and `back` is behind all
  /// others of its priority.
  enum class End : std::uint8_t { front, back };

  SequenceQueue(bool by_priority, bool has_adapters)
      : by_priority_(by_priority),
        has_adapters_(has_adapters),
        index_(by_priority || has_adapters ? std::make_unique<Index>() : nullptr) {}

  const Sequences& all() const { return sequences_; }
  bool empty() const { return sequences_.empty(); }
  std::int64_t size() const { return std::ssize(sequences_); }

  /// The first request whose adapter has a slot, or else the end of `all`.
  Position first(const AdapterSlots& slots) const {
    return !has_adapters_ || empty() || slots.admits(sequences_.front().adapter)
               ? sequences_.begin()
               : first_with_slot(slots);
  }
  bool has_first(const AdapterSlots& slots) const { return first(slots) != sequences_.end(); }

  /// Moves a request here from a list.
  void put(Sequences& from, SequenceRef sequence, End end);
  /// Moves a request to the end of a list.
  SequenceRef take(Position sequence, Sequences& to);

 private:
  struct Index {
    std::map<Place, Position> by_place;
    std::map<std::pair<std::uint16_t, Place>, Position> by_adapter;
  };

  Position first_with_slot(const AdapterSlots& slots) const;

  bool by_priority_;
  bool has_adapters_;
  std::int64_t tickets_ = 0;
  Sequences sequences_;
  std::unique_ptr<Index> index_;
};

}  // namespace orrery
