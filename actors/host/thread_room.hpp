#pragma once

#include <cstddef>

#include "base/problem.hpp"

namespace orrery {

/// The refusal for a thread that the system would not start.
InputError no_room_for_threads();

/// Returns `workers` if an ActorHost with that many can start now, or else throws that refusal.
/// CAF aborts or hangs when it cannot start a thread.
std::size_t with_room_for(std::size_t workers, bool has_network);

/// glibc reserves 64 MiB of addresses for each thread's allocations. Under `ulimit -v`, this has
/// threads share such arenas. It changes the whole process, so only a program's main may call it.
void fit_arenas_to_address_limit();

}  // namespace orrery
