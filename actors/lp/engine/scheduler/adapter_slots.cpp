#include "lp/engine/scheduler/adapter_slots.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace orrery {

AdapterWork AdapterCounts::work() const {
  AdapterWork work{.adapters = size()};
  for (const auto& entry : counts_) {
    work.tokens += entry.second;
  }
  return work;
}

AdapterWork AdapterSlots::load(const AdapterCounts& tokens) {
  AdapterWork work = tokens.work();
  std::vector<std::uint16_t> order;
  for (const auto& entry : tokens) {
    const std::int64_t age = std::ranges::find(recent_, entry.first) - recent_.begin();
    const bool is_on_disk = age == std::ssize(recent_);
    work.disk_loads += is_on_disk ? 1 : 0;
    work.gpu_loads += is_on_disk || age >= gpu_slots_ ? 1 : 0;
    order.push_back(entry.first);
  }
  if (work.gpu_loads > 0 || !std::equal(order.begin(), order.end(), recent_.begin())) {
    std::ranges::copy_if(recent_, std::back_inserter(order),
                         [&](std::uint16_t adapter) { return !tokens.contains(adapter); });
    order.resize(std::min(std::ssize(order), cpu_slots_));
    recent_ = std::move(order);
  }
  return work;
}

}  // namespace orrery
