#pragma once

#include "cluster/cluster.hpp"
#include "jobs/report/page/run_series.hpp"

namespace orrery {

/// Follows a run, and makes its report.html.
class RunPage {
 public:
  explicit RunPage(const Cluster& cluster)
      : cluster_(cluster), slo_(cluster.topology().slo.value_or(Slo{})) {}

  void add(const RequestRecord& record);
  void add(const Scrape& scrape) { series_.add(scrape); }

  std::string html(const RunResult& result, const Node& summary) const;

 private:
  const Cluster& cluster_;
  Slo slo_;
  RunSeries series_;
  /// Requests that passed each bound of the SLO.
  std::int64_t over_ttft_ = 0;
  std::int64_t over_tpot_ = 0;
  std::int64_t over_e2el_ = 0;
};

}  // namespace orrery
