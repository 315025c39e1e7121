#include "host/cores.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <hwloc.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "base/problem.hpp"

namespace orrery {
namespace {

std::shared_ptr<hwloc_topology> load_topology() {
  // Only the tree of packages, caches and cores matters here. The rest takes many more files.
  constexpr auto flags = HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING |
                         HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS |
                         HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS;
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0 || hwloc_topology_set_flags(topology, flags) != 0 ||
      hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE) != 0 ||
      hwloc_topology_set_type_filter(topology, HWLOC_OBJ_L3CACHE, HWLOC_TYPE_FILTER_KEEP_ALL) !=
          0 ||
      hwloc_topology_load(topology) != 0) {
    throw std::runtime_error("hwloc cannot describe this host");
  }
  return {topology, hwloc_topology_destroy};
}

/// The CPUs that this process may use: the first thread of every core, then the second, and so on.
std::vector<unsigned> usable_cpus(hwloc_topology_t topology) {
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> own(hwloc_bitmap_alloc(),
                                                                          hwloc_bitmap_free);
  hwloc_get_cpubind(topology, own.get(), HWLOC_CPUBIND_THREAD);
  std::vector<hwloc_obj_t> units;
  hwloc_obj_t unit = nullptr;
  while ((unit = hwloc_get_next_obj_inside_cpuset_by_type(topology, own.get(), HWLOC_OBJ_PU,
                                                          unit)) != nullptr) {
    units.push_back(unit);
  }
  std::ranges::stable_sort(units, {}, &hwloc_obj::sibling_rank);
  std::vector<unsigned> cpus(units.size());
  std::ranges::transform(units, cpus.begin(), &hwloc_obj::os_index);
  return cpus;
}

}  // namespace

Cores::Cores(std::size_t wanted, const std::vector<unsigned>& named) {
  if (wanted == 0 && named.empty()) {
    return;
  }
  topology_ = load_topology();
  const std::vector<unsigned> usable = usable_cpus(topology_.get());
  for (const unsigned cpu : named) {
    if (std::ranges::count(usable, cpu) == 0) {
      throw InputError({}, fmt::format("core {} is not one that this process may use", cpu),
                       fmt::format("Choose the host's cores from: {}.", fmt::join(usable, ", ")));
    }
  }
  for (const unsigned cpu : named.empty() ? usable : named) {
    if (named.empty() && claims_.size() == wanted) {
      break;
    }
    // A lock on the CPU's own folder works across users, and leaves nothing behind after a kill.
    const std::string folder = "/sys/devices/system/cpu/cpu" + std::to_string(cpu);
    const int lock = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && named.empty()) {
      close(lock);
    } else {
      claims_.push_back({cpu, lock});
    }
  }
}

Cores::~Cores() {
  for (const Claim& claim : claims_) {
    flock(claim.lock, LOCK_UN);  // A child that was forked meanwhile would go on holding it.
    close(claim.lock);
  }
}

std::optional<unsigned> Cores::cpu_of(std::size_t worker) const {
  return worker < claims_.size() ? std::optional(claims_[worker].cpu) : std::nullopt;
}

bool Cores::bind(std::size_t worker) const {
  const std::optional<unsigned> cpu = cpu_of(worker);
  return cpu && hwloc_set_cpubind(topology_.get(),
                                  hwloc_get_pu_obj_by_os_index(topology_.get(), *cpu)->cpuset,
                                  HWLOC_CPUBIND_THREAD) == 0;
}

}  // namespace orrery
