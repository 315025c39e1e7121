#pragma once

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <vector>

#include "base/prefetch.hpp"
#include "clock/network.hpp"

namespace orrery {

/// Small items that have a `stamp`, to be taken in the order of handling.
/// Most come in that order already and just queue up. The rest lie loose until the next is taken,
/// and are then sorted in if they are many, or else go into a heap.
template <class Item>
class StampQueue {
 public:
  explicit StampQueue(const Network& network) : follows_{&network} {}

  /// A later network keeps the order of an earlier one.
  void follow(const Network& network) { follows_ = {&network}; }

  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  /// The earliest arrival, or infinity.
  Time earliest() const { return earliest_; }

  void push(const Item& item) {
    (run_.empty() || follows_(item, run_.back()) ? run_ : loose_).push_back(item);
    earliest_ = std::min(earliest_, item.stamp.arrival);
    ++size_;
  }

  const Item& front() {
    if (!loose_.empty()) {
      settle();
    }
    return first();
  }

  /// One that is likely to be taken shortly, or null.
  const Item* soon() const { return head_ + 6 < run_.size() ? &run_[head_ + 6] : nullptr; }
  void note(Footprint& footprint) const { footprint.add_bytes(run_.data(), 1); }

  /// Removes what `front` has just returned.
  void pop() {
    if (heap_is_first()) {
      pop_heap();
    } else if (++head_ * 2 > run_.size()) {
      run_.erase(run_.begin(), run_.begin() + head_);
      head_ = 0;
    }
    earliest_ = --size_ == 0 ? Time::infinity() : first().stamp.arrival;
  }

 private:
  struct Follows {
    const Network* network;

    bool operator()(const Item& a, const Item& b) const {
      return network->precedes(b.stamp, a.stamp);
    }
  };

  bool heap_is_first() const {
    return !heap_.empty() && (run_.empty() || follows_(run_[head_], heap_.front()));
  }

  const Item& first() const { return heap_is_first() ? heap_.front() : run_[head_]; }

  [[gnu::noinline]] void pop_heap() {
    std::pop_heap(heap_.begin(), heap_.end(), follows_);
    heap_.pop_back();
  }

  [[gnu::noinline]] void settle() {
    if (loose_.size() > 16 + (run_.size() - head_) / 8) {
      const auto precedes = [&](const Item& a, const Item& b) { return follows_(b, a); };
      boost::sort::pdqsort_branchless(loose_.begin(), loose_.end(), precedes);
      const auto middle = run_.insert(run_.end(), loose_.begin(), loose_.end());
      std::inplace_merge(run_.begin() + head_, middle, run_.end(), precedes);
    } else {
      for (const Item& item : loose_) {
        heap_.push_back(item);
        std::push_heap(heap_.begin(), heap_.end(), follows_);
      }
    }
    loose_.clear();
  }

  Follows follows_;
  std::size_t size_ = 0;
  Time earliest_ = Time::infinity();
  /// In order, from `head_` on.
  std::vector<Item> run_;
  std::size_t head_ = 0;
  std::vector<Item> heap_;
  std::vector<Item> loose_;
};

}  // namespace orrery
