#pragma once

#include <optional>

#include "base/fields.hpp"
#include "clock/time.hpp"

namespace orrery {

/// Inclusive bounds on each request's latencies.
struct Slo {
  std::optional<Time> ttft;
  std::optional<Time> tpot;
  std::optional<Time> e2el;
  /// The share of all requests that must meet every bound.
  double attainment = 0.9;
};

std::span<const Key> slo_keys();
/// `path` names the section in messages.
Slo read_slo(const Node& section, const std::string& path, Problems& problems);
Node to_node(const Slo& slo);

}  // namespace orrery
