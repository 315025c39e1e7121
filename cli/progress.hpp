#pragma once

#include <chrono>

#include "orrery/job.hpp"

namespace orrery {

/// Follows a job that can be interrupted. From the job's first report on, it catches Ctrl-C and
/// passes it on. It draws a bar on standard error, if that is a terminal and a second has gone by.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { wipe(); }

  /// The options, with callbacks that need this object.
  sdk::JobOptions following(sdk::JobOptions options);
  void wipe();

 private:
  void draw(const sdk::Progress& progress);

  std::optional<std::chrono::steady_clock::time_point> shows_from_;
  bool is_shown_ = false;
};

}  // namespace orrery
