#pragma once

#include <boost/container/small_vector.hpp>

#include "clock/time.hpp"

namespace orrery {

/// Equal servers, such as tokenizers or links, of which each job takes the one that is free first.
// NOLINTNEXTLINE(bugprone-exception-escape): a small_vector allocates nothing when it is moved.
class Servers {
 public:
  explicit Servers(std::int64_t count) : free_at_(count) {}

  Time first_free_at() const { return free_at_[first_]; }
  /// Gives that one a job.
  void occupy_until(Time end) {
    std::size_t place = first_;
    first_ = first_ + 1 == free_at_.size() ? 0 : first_ + 1;
    for (; place != first_ && free_at_[before(place)] > end; place = before(place)) {
      free_at_[place] = free_at_[before(place)];
    }
    free_at_[place] = end;
  }

 private:
  std::size_t before(std::size_t place) const { return (place == 0 ? free_at_.size() : place) - 1; }

  /// A ring, which ascends from `first_` on. The newest job mostly ends last, so little is moved.
  boost::container::small_vector<Time, 1> free_at_;
  std::size_t first_ = 0;
};

}  // namespace orrery
