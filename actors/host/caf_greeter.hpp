#pragma once

#include <caf/fwd.hpp>

namespace orrery {

/// Has CAF's network broker greet a caller only once that has spoken, and hang up on one that has
/// not within five seconds. Call it before a port is published.
///
/// By itself the broker greets at once. It then tries to send that greeting in a busy loop, for as
/// long as the caller leaves the TLS handshake unfinished.
void greet_callers_after_handshake(caf::actor_system& system);

}  // namespace orrery
