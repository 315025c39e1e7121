#pragma once

#include <cstdint>

namespace orrery::sdk {

/// What a replica reports to the router, as a real one does in its metrics.
struct Load {
  std::int64_t waiting = 0;
  std::int64_t running = 0;
  /// The share of its KV blocks that requests hold, from 0 to 1.
  double kv_usage = 0;

  bool operator==(const Load&) const = default;
};

}  // namespace orrery::sdk
