#pragma once

#include <memory>
#include <vector>

#include "lp/router/lifecycle.hpp"
#include "lp/router/policy.hpp"
#include "lp/runtime/lp.hpp"

namespace orrery {

/// A policy, and the replicas among which it picks. If it is to pick a data-parallel rank, it is
/// shown each rank as a replica.
class Dispatcher {
 public:
  struct Target {
    LpId lp = 0;
    std::optional<std::uint16_t> rank;
  };

  explicit Dispatcher(std::unique_ptr<RouterPolicy> policy)
      : policy_(std::move(policy)),
        reads_load_(policy_->reads_load()),
        reads_reports_(policy_->reads_reports()) {}

  void seed(Random& random) { policy_->seed(random()); }
  /// Returns the replica's number, which is that of its first rank. One that comes again gets a
  /// new one, and so starts afresh.
  std::uint32_t add(LpId lp, const PoolProfile& profile, const Network& network);
  void remove(std::uint32_t number);
  void on_departures(std::uint32_t number, std::int64_t count);
  /// Each of the replica's ranks is shown the load of all.
  void on_report(std::uint32_t number, const Departures& report);
  Node inspect() const { return policy_->inspect(); }
  /// Only while there is a replica.
  Target pick(const Request& request);
  /// The replicas.
  std::size_t size() const { return size_; }

 private:
  std::unique_ptr<RouterPolicy> policy_;
  bool reads_load_;
  bool reads_reports_;
  /// By number; absent once removed.
  std::vector<std::optional<Target>> targets_;
  std::size_t size_ = 0;
};

}  // namespace orrery
