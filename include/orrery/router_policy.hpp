#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "orrery/load.hpp"
#include "orrery/request.hpp"

namespace orrery::sdk {

struct Replica {
  /// Such as `main-0`.
  std::string name{};
  std::string pool{};
  /// Requests that it was sent, less those that the router knows to have ended.
  std::int64_t outstanding = 0;
  /// Its latest report to have reached the router. Absent unless the policy `reads_reports`.
  std::optional<Load> reported{};
};

/// What the router knows. It is valid for one call.
struct RouterView {
  /// Those that take requests now, in the order in which they joined. There is at least one.
  std::span<const Replica> replicas{};
};

/// Picks a replica for each request. An exception ends the run.
class RouterPolicy {
 public:
  virtual ~RouterPolicy() = default;

  /// Whether replicas tell the router of requests that end. If not, runs are faster, and
  /// `outstanding` never falls. The answer must never change.
  virtual bool reads_load() const { return true; }
  /// Whether replicas also report their load: when a request ends, and every 50 ms while they have
  /// work. The answer must never change.
  virtual bool reads_reports() const { return false; }
  /// An index into `view.replicas`.
  virtual std::size_t pick(const Request& request, const RouterView& view) = 0;
  /// What `orrery inspect` shows for the router.
  virtual Values inspect() const { return {}; }
};

}  // namespace orrery::sdk
