#pragma once

#include "clock/clock_wire.hpp"

namespace orrery::test {

/// The frame that an LP sends the authority for that request.
inline Frame request_frame(const ClockRequest& request) {
  RequestWriter writer;
  for (const Send& send : request.sends) {
    writer.add(send);
  }
  const FrameView frame = writer.finish(request);
  return {frame.begin(), frame.end()};
}

}  // namespace orrery::test
