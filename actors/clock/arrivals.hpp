#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "clock/time.hpp"

namespace orrery {

/// The arrival times of one LP's unreleased messages, which are only ever counted off.
class Arrivals {
 public:
  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  /// Infinity if there is none.
  Time earliest() const { return earliest_; }

  void add(Time arrival) {
    // One alone is `latest_`. Its list is far away in memory, and is left until a second comes.
    if (size_ > 0) {
      if (ascending_.empty()) {
        ascending_.push_back(latest_);
      }
      (arrival >= latest_ ? ascending_ : others_).push_back(arrival);
    }
    earliest_ = std::min(earliest_, arrival);
    latest_ = std::max(latest_, arrival);
    ++size_;
  }

  /// Removes those before `limit`, and returns how many they were.
  std::size_t take_before(Time limit) {
    const std::size_t size_before = size_;
    if (limit > latest_) {
      ascending_.clear();
      others_.clear();
      size_ = head_ = heap_size_ = 0;
      earliest_ = Time::infinity();
      latest_ = {};
    } else if (limit > earliest_) {
      take_ascending_before(limit);
      const Time earliest_other = take_others_before(limit);
      size_ = ascending_.size() - head_ + others_.size();
      earliest_ = std::min(ascending_[head_], earliest_other);
    }
    return size_before - size_;
  }

 private:
  /// The latest of all is among these, and stays.
  void take_ascending_before(Time limit) {
    while (ascending_[head_] < limit) {
      ++head_;
    }
    if (head_ * 2 > ascending_.size()) {
      ascending_.erase(ascending_.begin(), ascending_.begin() + head_);
      head_ = 0;
    }
  }

  /// Returns the earliest that is left. Most are taken at the first or second look, and so are
  /// never sorted. Those that a look was wasted on go into the heap, which bounds the work.
  Time take_others_before(Time limit) {
    const auto heap = others_.begin();
    std::size_t kept = heap_size_;
    Time earliest = Time::infinity();
    for (const Time arrival : std::span(others_).subspan(heap_size_)) {
      others_[kept] = arrival;
      kept += arrival >= limit ? 1 : 0;
      earliest = std::min(earliest, arrival >= limit ? arrival : Time::infinity());
    }
    if (kept - heap_size_ > 8 * (others_.size() - kept)) {
      while (heap_size_ < kept) {
        std::push_heap(heap, heap + ++heap_size_, std::greater());
      }
    }
    while (heap_size_ > 0 && others_[0] < limit) {
      std::pop_heap(heap, heap + heap_size_, std::greater());
      others_[--heap_size_] = others_[--kept];
    }
    others_.resize(kept);
    return heap_size_ > 0 ? std::min(earliest, others_[0]) : earliest;
  }

  std::size_t size_ = 0;
  Time earliest_ = Time::infinity();
  Time latest_;
  /// From `head_` on.
  std::vector<Time> ascending_;
  std::size_t head_ = 0;
  /// A heap of `heap_size_`, then those that were added since.
  std::vector<Time> others_;
  std::size_t heap_size_ = 0;
};

}  // namespace orrery
