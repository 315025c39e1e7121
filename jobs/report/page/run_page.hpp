#pragma once

#include "cluster/cluster.hpp"
#include "jobs/report/page/run_series.hpp"

namespace orrery {

/// Follows a run, and makes its report.html.
class RunPage {
 public:
  explicit RunPage(const Cluster& cluster)
      : cluster_(cluster),
        slos_(cluster.topology().slos()),
        class_series_(slos_.size() > 1 ? slos_.size() : 0) {}

  void add(const RequestRecord& record);
  void add(const Scrape& scrape) { series_.add(scrape); }

  std::string html(const RunResult& result, const Node& summary) const;

 private:
  Node classes_of(const RunResult& result) const;

  const Cluster& cluster_;
  /// By class.
  std::vector<std::optional<Slo>> slos_;
  RunSeries series_;
  /// Empty unless there are two classes or more.
  std::vector<RunSeries> class_series_;
  /// Requests that passed each bound of their SLO.
  std::int64_t over_ttft_ = 0;
  std::int64_t over_tpot_ = 0;
  std::int64_t over_e2el_ = 0;
};

}  // namespace orrery
