#pragma once

#include <memory>
#include <string_view>

#include "base/node.hpp"
#include "lp/message.hpp"

namespace orrery {

/// Picks a replica for each request, from what it has been told so far.
/// Replicas are numbered from 0 in the order in which they joined.
class RouterPolicy {
 public:
  virtual ~RouterPolicy() = default;

  /// Whether engines must tell it of their departures.
  virtual bool reads_load() const { return false; }
  /// Whether they must also report their queues and KV. If so, it `reads_load` too.
  virtual bool reads_reports() const { return false; }
  /// Comes first.
  virtual void seed(std::uint64_t /*seed*/) {}
  virtual void add(std::uint32_t replica) = 0;
  /// Follows `add`.
  virtual void name(std::uint32_t /*replica*/, const std::string& /*name*/,
                    const std::string& /*pool*/) {}
  /// Likewise: how many LoRA adapters its GPUs hold.
  virtual void set_adapter_slots(std::uint32_t /*replica*/, std::int64_t /*slots*/) {}
  virtual void remove(std::uint32_t replica) = 0;
  /// Is called only while there is a replica.
  virtual std::uint32_t pick(const Request& request) = 0;
  /// Is not called for a replica that has been removed. A count of -1 is a request that was sent
  /// there without a `pick`.
  virtual void on_departures(std::uint32_t /*replica*/, std::int64_t /*count*/) {}
  virtual void on_report(std::uint32_t /*replica*/, const Departures& /*report*/) {}
  /// What `orrery inspect` shows of it, if anything.
  virtual Node inspect() const { return {}; }
};

/// A policy remembers at least so many conversations or stretches, and at most twice as many.
constexpr std::size_t router_memory = 1 << 18;

/// Separated by spaces.
constexpr std::string_view router_policy_names =
    "round-robin random sticky least-outstanding power-of-two prefix-aware lora-aware";

std::unique_ptr<RouterPolicy> make_router_policy(std::string_view name);

}  // namespace orrery
