#pragma once

#include <functional>
#include <memory>

#include "lp/traffic/traffic_settings.hpp"

namespace orrery {

/// Demands drawn as `vllm bench serve` draws them, without end: the caller cuts them short.
std::unique_ptr<Workload> generate_workload(const TrafficSettings& settings, Random random);

/// The last request arrives at exactly `requests` / `rate`, so every gap is drawn once before the
/// first is used: many seconds for a billion. This does that ahead of `generate_workload` with the
/// same `random`. Returns false if `keep_going` stopped it, and then no request may be sent.
bool rehearse_arrivals(TrafficSettings& settings, Random random,
                       const std::function<bool()>& keep_going);

/// Conversations without end, all at time 0. Each prompt repeats all that was said before it.
std::unique_ptr<ConversationStream> generate_conversations(const TrafficSettings& settings,
                                                           Random random);

/// The times at which conversations start, by `rate` and `burstiness`.
std::function<Time()> generate_starts(const TrafficSettings& settings, Random random);

}  // namespace orrery
