#pragma once

#include <map>

#include "cluster/cluster.hpp"
#include "cluster/metrics_cadence.hpp"
#include "jobs/files/output_file.hpp"

namespace orrery {

/// Keeps a run's scrapes, and writes them as OpenMetrics under vLLM's names.
class MetricsFile {
 public:
  /// One replica at one scrape.
  struct Point {
    Time at;
    EngineCounts counts;
    /// Null where the file has no histograms.
    SampleRef sample;
  };

  explicit MetricsFile(const Cluster& cluster) : cluster_(cluster) {}

  void add(const Scrape& scrape);
  /// `last` is that of the end of the run. Returns a warning if the topology's interval was too
  /// short to keep.
  Problems write(const Scrape& last, OutputFile& file);

 private:
  /// For the replicas that have run so far.
  ScrapeCadences cadences(Time length) const;
  void thin_out(const ScrapeCadences& cadences, Time now);

  const Cluster& cluster_;
  std::map<LpId, std::vector<Point>> points_;
  /// The periods of counts and of histograms, when the points were last thinned out.
  std::pair<Time, Time> periods_;
};

}  // namespace orrery
