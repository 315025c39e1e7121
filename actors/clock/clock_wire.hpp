#pragma once

#include "clock/authority_actor.hpp"
#include "clock/protocol.hpp"
#include "schema/clock.capnp.h"
#include "schema/form_writer.hpp"

namespace orrery {

/// Encodes a request's sends as they are made, and then the request.
class RequestWriter {
 public:
  /// Comes first.
  void clear() { forms_.clear(); }
  void add(const Send& send);
  /// The frame has the sends that were added, in place of the request's own.
  FrameView finish(const ClockRequest& request);

 private:
  FormWriter<wire::ToAuthority> forms_;
};

/// The frame lasts until this thread's next grant.
FrameView encode_grant(const Grant& grant);

Frame encode_news(const ClockNews& news);

/// Fills in a value that is used again, to spare its list's allocation. Returns false if the
/// frame has some other message for the authority.
bool decode_request(FrameView frame, LpId lp, ClockRequest& request);
Grant decode_grant(const wire::ToLp::Grant::Reader& in);

void to_wire(const Membership& membership, wire::Membership::Builder out);
Membership from_wire(wire::Membership::Reader in);

}  // namespace orrery
