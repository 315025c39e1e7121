#pragma once

#include "lp/traffic/traffic_settings.hpp"

namespace orrery {

/// The mean request of some traffic.
struct RequestMix {
  double input_tokens = 1;
  double output_tokens = 1;
  /// The part of its input that a cache with no limit would have.
  double shared_tokens = 0;
  /// The pause before it, in a conversation.
  double think_s = 0;
  double requests_per_conversation = 1;
  /// One answer in a hundred is longer than this.
  double long_output_tokens = 1;
};

/// From the traffic's first requests.
RequestMix sample_request_mix(TrafficSettings traffic, std::int64_t seed);

}  // namespace orrery
