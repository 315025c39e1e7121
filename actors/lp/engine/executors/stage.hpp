#pragma once

#include <span>

#include "lp/message.hpp"

namespace orrery {

/// One stage's GPUs, which work on one step at a time, in order.
class Stage {
 public:
  /// `layers` has an entry for each stage of the pipeline.
  Stage(std::span<const std::int64_t> layers, std::size_t index, Time link_latency);

  /// Takes a step that is here at `now`. Returns when it is at the next stage or, from the last,
  /// when its tokens are back at the first.
  Time pass(const StageWork& work, Time now, Time on_host = {});

  bool is_last() const { return layers_through_ == all_layers_; }
  Time started_at() const { return started_at_; }
  Time free_at() const { return free_at_; }

 private:
  std::int64_t layers_before_ = 0;
  std::int64_t layers_through_ = 0;
  std::int64_t all_layers_ = 0;
  Time link_latency_;
  Time started_at_;
  Time free_at_;
};

}  // namespace orrery
