#pragma once

#include <memory>

#include "clock/authority_actor.hpp"
#include "lp/runtime/lp.hpp"

namespace orrery::test {

/// The distances that each side works with. A test can make either wrong.
struct Beliefs {
  Distances of_authority;
  Distances of_lps;
};

/// Runs the real authority and LP actors on one thread. Each delivery is of a frame drawn at random
/// from all that are under way, so not even one sender's frames keep their order. With `pauses`,
/// the run is also paused and resumed at random moments.
ClockNews run_shuffled(const Network& network, const Beliefs& beliefs,
                       std::vector<std::unique_ptr<Lp>> lps, LeasePolicy leases,
                       std::uint64_t order_seed, bool pauses = false);

}  // namespace orrery::test
