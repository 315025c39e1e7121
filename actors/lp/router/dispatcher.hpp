#pragma once

#include <memory>
#include <vector>

#include "lp/router/policy.hpp"
#include "lp/runtime/lp.hpp"

namespace orrery {

/// A policy, the replicas among which it picks, and what waits for there to be one.
class Dispatcher {
 public:
  explicit Dispatcher(std::unique_ptr<RouterPolicy> policy)
      : policy_(std::move(policy)), reads_load_(policy_->reads_load()) {}

  void seed(Random& random) { policy_->seed(random()); }
  /// Returns the replica's number. One that comes again gets a new one, and so starts afresh.
  std::uint32_t add(LpId lp, const Network& network);
  void remove(std::uint32_t number);
  void on_departures(std::uint32_t number, std::int64_t count);
  /// Only while there is a replica.
  LpId pick(const Request& request);
  std::size_t size() const { return size_; }

  /// In order of arrival.
  std::vector<Payload> held;

 private:
  std::unique_ptr<RouterPolicy> policy_;
  bool reads_load_;
  /// By number; absent once removed.
  std::vector<std::optional<LpId>> lps_;
  std::size_t size_ = 0;
};

}  // namespace orrery
