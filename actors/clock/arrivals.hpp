#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "base/prefetch.hpp"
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
    (arrival >= latest_ ? ascending_ : others_).push_back(arrival);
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
      take_others_before(limit);
      size_ = ascending_.size() - head_ + others_.size();
      earliest_ = others_.empty() ? ascending_[head_] : std::min(ascending_[head_], others_[0]);
    }
    return size_before - size_;
  }

  void note(Footprint& footprint) const { footprint.add_bytes(ascending_.data(), 1); }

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

  /// Most are taken the first time that they are looked at, and so never sorted.
  void take_others_before(Time limit) {
    for (std::size_t next = heap_size_; next < others_.size(); ++next) {
      if (others_[next] >= limit) {
        others_[heap_size_++] = others_[next];
        std::push_heap(others_.begin(), others_.begin() + heap_size_, std::greater());
      }
    }
    for (; heap_size_ > 0 && others_[0] < limit; --heap_size_) {
      std::pop_heap(others_.begin(), others_.begin() + heap_size_, std::greater());
    }
    others_.resize(heap_size_);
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
