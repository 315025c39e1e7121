#pragma once

#include "clock/authority_actor.hpp"
#include "clock/protocol.hpp"
#include "schema/actor.hpp"
#include "schema/clock.capnp.h"

namespace orrery {

// Each of these two frames lasts until this thread's next of its kind.
FrameView encode_request(const ClockRequest& request);
FrameView encode_grant(const Grant& grant);

Frame encode_news(const ClockNews& news);

/// Fills in a value that is used again, to spare its list's allocation. Returns false if the
/// frame has some other message for the authority.
bool decode_request(FrameView frame, LpId lp, ClockRequest& request);
Grant decode_grant(const wire::ToLp::Grant::Reader& in);

void to_wire(const Membership& membership, wire::Membership::Builder out);
Membership from_wire(wire::Membership::Reader in);

}  // namespace orrery
