#pragma once

#include <set>

#include "base/node.hpp"
#include "cluster/control/coordinator.hpp"

namespace orrery {

/// Decides which host does which load search, and collects the findings. What a node leaves undone,
/// because it has died or is frozen, is dealt again. It does no I/O and reads no clock.
class SearchDealer {
 public:
  struct Deal {
    HostIndex host = 0;
    /// Numbered across batches, since a frozen node may answer after its batch is over.
    std::int64_t id = 0;
    /// In its batch.
    std::size_t index = 0;
  };

  explicit SearchDealer(std::size_t host_count) : hosts_(host_count) {}

  /// How many searches the host does at once. It is 0 until this is called.
  void set_capacity(HostIndex host, std::size_t capacity) { hosts_.at(host).capacity = capacity; }
  void begin_batch(std::size_t search_count);
  /// The searches that hosts can start now.
  std::vector<Deal> deal();
  void on_finding(HostIndex host, std::int64_t id, Node finding);
  void on_lost(HostIndex host);
  void on_tick(WallTime elapsed);
  /// A finding for each search that is done.
  std::vector<std::optional<Node>> end_batch();

  std::size_t found_count() const { return found_count_; }
  /// Over all batches.
  std::size_t done_by(HostIndex host) const { return hosts_.at(host).done; }

 private:
  struct HostLoad {
    std::size_t capacity = 0;
    std::set<std::int64_t> searches;
    std::size_t done = 0;
  };

  /// Whether it is of this batch, and has no finding yet.
  bool is_open(std::int64_t id) const;

  std::vector<HostLoad> hosts_;
  std::int64_t first_id_ = 0;
  std::set<std::int64_t> waiting_;
  std::vector<std::optional<Node>> findings_;
  std::size_t found_count_ = 0;
  /// For how long the first host has had room for a search, with no finding from anywhere.
  WallTime idle_{};
};

}  // namespace orrery
