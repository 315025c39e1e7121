#pragma once

#include <cstddef>

#include "base/problem.hpp"

namespace orrery {

/// The refusal for a thread that the system would not start.
InputError no_room_for_threads();

/// Returns `workers` if an ActorHost with that many can start now, or else throws that refusal.
/// CAF aborts or hangs when it cannot start a thread.
std::size_t with_room_for(std::size_t workers);

}  // namespace orrery
