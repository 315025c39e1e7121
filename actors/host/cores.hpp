#pragma once

#include <memory>
#include <optional>
#include <vector>

struct hwloc_topology;

namespace orrery {

constexpr std::size_t max_threads = 1024;

/// CPUs claimed for this process's workers, one each, for as long as the object lives.
///
/// They come from the process's own CPU set, whole cores before their second threads, and never
/// include one that another run on this host has claimed.
class Cores {
 public:
  /// Claims up to `wanted`; there may be fewer, or none. If some are `named` it takes just those,
  /// claimed or not, and throws InputError unless the process may use them all.
  explicit Cores(std::size_t wanted, const std::vector<unsigned>& named = {});
  Cores(const Cores&) = delete;
  Cores& operator=(const Cores&) = delete;
  ~Cores();

  std::size_t size() const { return claims_.size(); }
  /// The operating system's number for a worker's CPU, if it has one.
  std::optional<unsigned> cpu_of(std::size_t worker) const;
  /// Binds the calling thread to the worker's CPU. Returns whether it is now bound.
  bool bind(std::size_t worker) const;

 private:
  struct Claim {
    unsigned cpu = 0;
    int lock = -1;
  };

  std::shared_ptr<hwloc_topology> topology_;
  std::vector<Claim> claims_;
};

}  // namespace orrery
