#pragma once

#include <functional>
#include <memory>

#include "clock/authority_actor.hpp"
#include "cluster/topology/topology.hpp"
#include "lp/runtime/lp.hpp"

namespace orrery {

struct AloneOptions {
  std::uint32_t count = 1;
  std::size_t threads = 1;
  std::uint64_t seed = 0;
  std::function<std::unique_ptr<Lp>(std::uint32_t member)> make_lp;
  std::function<void(const std::string&)> on_warning;
};

/// Runs a user's kind of LP in this process, with a clock and nothing else, to its end.
/// Throws InputError, or InvariantError with the LP table.
ClockNews run_kind_alone(const OwnKind& kind, const AloneOptions& options);

}  // namespace orrery
