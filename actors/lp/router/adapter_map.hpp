#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <unordered_map>
#include <vector>

namespace orrery {

/// The router's guess at which LoRA adapters are on each replica's GPUs: the last that it was sent.
class AdapterMap {
 public:
  void set_slots(std::uint32_t replica, std::int64_t slots) {
    replicas_[replica].slots = slots;
    with_free_slot_.insert(replica);
  }

  void remove(std::uint32_t replica) {
    for (const std::uint16_t adapter : replicas_[replica].recent) {
      std::erase(holders_[adapter], replica);
    }
    replicas_.erase(replica);
    with_free_slot_.erase(replica);
  }

  const std::vector<std::uint32_t>& holders(std::uint16_t adapter) { return holders_[adapter]; }

  const std::set<std::uint32_t>& with_free_slot() const { return with_free_slot_; }

  bool has(std::uint32_t replica, std::uint16_t adapter) const {
    const auto own = replicas_.find(replica);
    return own != replicas_.end() && std::ranges::count(own->second.recent, adapter) > 0;
  }

  void on_sent(std::uint16_t adapter, std::uint32_t replica) {
    Replica& own = replicas_[replica];
    if (std::erase(own.recent, adapter) == 0) {
      holders_[adapter].push_back(replica);
    }
    own.recent.push_back(adapter);
    if (std::ssize(own.recent) == own.slots) {
      with_free_slot_.erase(replica);
    } else if (std::ssize(own.recent) > own.slots) {
      std::erase(holders_[own.recent.front()], replica);
      own.recent.erase(own.recent.begin());
    }
  }

 private:
  struct Replica {
    std::int64_t slots = 1;
    /// The latest last.
    std::vector<std::uint16_t> recent;
  };

  std::unordered_map<std::uint32_t, Replica> replicas_;
  std::unordered_map<std::uint16_t, std::vector<std::uint32_t>> holders_;
  std::set<std::uint32_t> with_free_slot_;
};

}  // namespace orrery
