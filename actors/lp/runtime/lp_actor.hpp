#pragma once

#include <memory>

#include "clock/membership.hpp"
#include "lp/runtime/lp.hpp"

namespace orrery {

/// Runs an LP: carries its messages and requests, and at the finish sends the driver its report.
/// `book` must outlive the actor.
std::unique_ptr<Actor> make_lp_actor(const MembershipBook& book, LpId id, std::uint64_t seed,
                                     std::unique_ptr<Lp> lp,
                                     std::function<void(const Problems&)> on_refusal = {});

/// Asks an LP for its state. Every event before `settled_until` must be known to be done.
Frame encode_inspect(Time settled_until);

}  // namespace orrery
