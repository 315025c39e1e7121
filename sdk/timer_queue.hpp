#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "base/prefetch.hpp"
#include "clock/time.hpp"

namespace orrery {

/// Any number of timers, by time and then by number.
class TimerQueue {
 public:
  using Id = std::uint64_t;

  bool empty() const { return heap_.empty(); }
  /// Infinity if none is set.
  Time earliest() const { return empty() ? Time::infinity() : heap_.front().at; }

  /// Sets or moves a timer.
  void set(Id timer, Time at);
  void cancel(Id timer);
  /// Removes the first.
  Id take();
  void note(Footprint& footprint) const { footprint.add_items(heap_); }

 private:
  struct Entry {
    Time at;
    Id timer = 0;
    std::uint64_t serial = 0;

    bool operator>(const Entry& other) const {
      return at != other.at ? at > other.at : timer > other.timer;
    }
  };

  bool is_cancelled(const Entry& entry) const;
  void pop();
  void drop_cancelled();

  /// A cancelled entry stays until it comes to the front, or until there are many.
  std::vector<Entry> heap_;
  /// A timer's entries before this serial are cancelled.
  std::unordered_map<Id, std::uint64_t> cancelled_before_;
  std::size_t cancellations_ = 0;
  std::uint64_t next_serial_ = 0;
  /// Numbers mostly ascend, and a new one has nothing to cancel.
  Id greatest_ = 0;
};

}  // namespace orrery
