#pragma once

#include "lp/traffic/traffic_settings.hpp"

namespace orrery {

/// Streams the demands. Throws InputError if a trace has changed since it was checked.
std::unique_ptr<Workload> open_workload(const TrafficSettings& settings, Random random);

/// Likewise for traffic that `has_conversations`.
std::unique_ptr<ConversationStream> open_conversations(const TrafficSettings& settings,
                                                       Random random);

}  // namespace orrery
