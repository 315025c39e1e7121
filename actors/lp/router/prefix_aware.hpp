#pragma once

#include <array>

#include "base/indexed_heap.hpp"
#include "lp/router/adapter_map.hpp"
#include "lp/router/policy.hpp"
#include "lp/router/recent_map.hpp"

namespace orrery {

/// Least-outstanding, but a replica that was sent the start of the prompt counts as less loaded.
/// That discount is bounded, so a popular prefix spills over to other replicas.
class PrefixAware : public RouterPolicy {
 public:
  /// If it `follows_adapters`, so does a replica that has the request's LoRA adapter.
  explicit PrefixAware(bool follows_adapters) : follows_adapters_(follows_adapters) {}

  bool reads_load() const override { return true; }
  void add(std::uint32_t replica) override;
  void set_adapter_slots(std::uint32_t replica, std::int64_t slots) override {
    adapters_.set_slots(replica, slots);
  }
  void remove(std::uint32_t replica) override;
  std::uint32_t pick(const Request& request) override;
  void on_departures(std::uint32_t replica, std::int64_t count) override;

 private:
  struct Replica {
    std::int64_t outstanding = 0;
    /// Equals take turns, so that new prefixes fill every cache.
    std::int64_t last_pick = 0;
    bool is_present = true;
  };
  /// A replica that was sent a stretch, up to `end_token`. That is 0 in an empty place.
  struct Holder {
    std::uint32_t replica = 0;
    std::int64_t end_token = 0;
  };
  /// The latest first. Keeping few makes a pick cost the same in any fleet.
  using Holders = std::array<Holder, 4>;

  std::uint32_t choose(const Request& request);
  void remember(const Request& request, std::uint32_t replica);
  void change_load(std::uint32_t replica, std::int64_t requests);

  bool follows_adapters_;
  AdapterMap adapters_;
  std::vector<Replica> replicas_;
  IndexedHeap<std::array<std::int64_t, 3>> by_load_;
  std::int64_t present_count_ = 0;
  std::int64_t outstanding_ = 0;
  std::int64_t picks_ = 0;
  /// By the key of a stretch.
  RecentMap<Holders> holders_{router_memory};
};

}  // namespace orrery
