#pragma once

#include <functional>
#include <map>

#include "cluster/deployment.hpp"
#include "lp/telemetry.hpp"

namespace orrery {

/// One replica's samples.
struct ReplicaSeries {
  struct Point {
    /// The end of each of its lines.
    std::string stamp = "\n";
    const EngineCounts* counts = nullptr;
    /// Null at a scrape without histograms.
    const EngineSample* sample = nullptr;
  };

  const Pool* pool = nullptr;
  std::vector<Point> points;
};

/// A file of many scrapes is OpenMetrics, and a server's page is Prometheus's own text format.
enum class MetricsFormat { open_metrics, prometheus };

/// Writes the samples of replicas, by name, under vLLM's names and buckets.
void write_vllm_metrics(const std::map<std::string, ReplicaSeries>& replicas, MetricsFormat format,
                        const std::function<void(std::string_view)>& write);

}  // namespace orrery
