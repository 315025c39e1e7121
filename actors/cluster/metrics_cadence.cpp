#include "cluster/metrics_cadence.hpp"

#include <algorithm>
#include <bit>

namespace orrery {
namespace {

constexpr Time first_default_period = Time::from_seconds(0.25);
// A sample with histograms takes 2 KiB in memory and 30 KiB in the file, and one without, 1 KiB.
constexpr std::int64_t most_samples = 65'536;

std::int64_t periods_for(std::int64_t samples, std::int64_t replicas, std::int64_t least,
                         std::int64_t most) {
  const std::int64_t each = std::clamp(samples / replicas, least, most);
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(each)));
}

std::int64_t replicas_without_spares(const Topology& topology) {
  std::int64_t replicas = 0;
  for (const PoolTopology& pool : topology.pools) {
    replicas += pool.lifecycle.autoscale ? pool.lifecycle.autoscale->first_replicas : pool.replicas;
  }
  return replicas;
}

}  // namespace

ScrapeCadences scrape_cadences(const Topology& topology, std::int64_t replicas, Time length) {
  replicas = std::max(replicas, replicas_without_spares(topology));
  if (topology.metrics_interval) {
    const Cadence asked{*topology.metrics_interval,
                        periods_for(most_samples, replicas, 16, most_samples)};
    return {asked, asked};
  }
  // One for each simulated minute, so that writing them is a small part of a short run.
  const std::int64_t histograms = std::clamp<std::int64_t>(length.ns() / 60'000'000'000, 32, 1024);
  return {{first_default_period, periods_for(most_samples, replicas, 16, 64)},
          {first_default_period, periods_for(histograms, replicas, 2, 64)}};
}

Telemetry metrics_telemetry(const Topology& topology, std::span<const Pool> pools) {
  Telemetry telemetry;
  const std::int64_t replicas = replicas_without_spares(topology);
  for (const Pool& pool : pools) {
    if (const std::optional<Autoscale>& autoscale = pool.lifecycle.autoscale) {
      telemetry.first_spares[pool.name] = autoscale->first_replicas;
    }
  }
  const ScrapeCadences finest = scrape_cadences(topology, replicas, max_simulated_time);
  telemetry.full_pushes = finest.histograms;
  telemetry.pushes = finest.counts;
  if (!topology.metrics_interval) {
    telemetry.pushes->most_periods =
        std::max(finest.counts.most_periods, periods_for(most_samples / 8, replicas, 32, 128));
  }
  return telemetry;
}

}  // namespace orrery
