#pragma once

#include <atomic>
#include <chrono>

#include "cluster/topology/topology.hpp"

namespace orrery {

/// A bar on standard error, if that is a terminal and the work has gone on for a second.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { wipe(); }

  /// `done` is from 0 to 1.
  void draw(double done, const std::string& text);
  void wipe();

 private:
  std::chrono::steady_clock::time_point shows_from_;
  bool is_shown_ = false;
};

/// The progress of a run.
class ProgressBar {
 public:
  explicit ProgressBar(const TrafficSettings& traffic) : traffic_(traffic) {}

  /// For one thread, which need not be the one that draws.
  void count(const RequestRecord& record) {
    ended_.store(ended_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    now_.store(record.ended_at, std::memory_order_relaxed);
  }
  void draw();

 private:
  const TrafficSettings& traffic_;
  ProgressLine line_;
  std::atomic<std::int64_t> ended_ = 0;
  std::atomic<Time> now_;
};

}  // namespace orrery
