#pragma once

#include "cluster/deployment.hpp"
#include "lp/telemetry.hpp"

namespace orrery {

/// When the scrapes of metrics.prom are. Each cadence's ticks are among those of the one before.
struct ScrapeCadences {
  /// Of gauges and token counters.
  Cadence counts;
  /// Of histograms, which are nearly all of a scrape's bytes.
  Cadence histograms;
};

/// For a run of that length, in which so many replicas ran: at the topology's interval, if the
/// samples are few enough to keep. More replicas or a shorter run only ever leave ticks out.
ScrapeCadences scrape_cadences(const Topology& topology, std::int64_t replicas, Time length);

/// Has replicas push whatever metrics.prom and a chart may need, however the run turns out.
/// `pools` are the topology's, and any that have been attached.
Telemetry metrics_telemetry(const Topology& topology, std::span<const Pool> pools);

}  // namespace orrery
