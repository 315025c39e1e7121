#include "lp/engine/executors/stage.hpp"

#include <algorithm>

namespace orrery {

Stage::Stage(std::span<const std::int64_t> layers, std::size_t index, Time link_latency)
    : link_latency_(link_latency) {
  for (std::size_t stage = 0; stage < layers.size(); ++stage) {
    layers_before_ += stage < index ? layers[stage] : 0;
    all_layers_ += layers[stage];
  }
  layers_through_ = layers_before_ + layers[index];
}

Time Stage::pass(const StageWork& work, Time now, Time on_host) {
  // Cut so that the stages' shares add up to the whole.
  const auto through = [&](std::int64_t layers) {
    return Time::from_ns(
        static_cast<std::int64_t>(__int128{work.in_layers.ns()} * layers / all_layers_));
  };
  const Time own = through(layers_through_) - through(layers_before_);
  started_at_ = std::max(now, free_at_);
  free_at_ = after(after(started_at_, own), is_last() ? work.in_head : on_host);
  return after(free_at_,
               is_last() ? Time() : work.per_hop - std::min(work.per_hop, link_latency_)) +
         link_latency_;
}

}  // namespace orrery
