#pragma once

#include <chrono>

#include "cluster/cluster.hpp"
#include "jobs/files/csv_rows.hpp"
#include "jobs/files/metrics_file.hpp"
#include "jobs/files/out_folder.hpp"
#include "jobs/report/page/run_page.hpp"

namespace orrery {

/// Follows a run, and writes the files of `run --out`.
class ResultFolder {
 public:
  /// `in_use` and the refusals are those of `OutFolder`.
  ResultFolder(const std::string& folder, const Cluster& cluster, std::vector<std::string> in_use);

  void add(const RequestRecord& record);
  void add(const Scrape& scrape);
  /// For an endpoint, which writes its trace there.
  OutFolder& folder() { return folder_; }
  /// Returns warnings.
  Problems publish(const RunResult& result, const Node& summary,
                   std::chrono::duration<double> wall);

 private:
  const Cluster& cluster_;
  OutFolder folder_;
  OutputFile& requests_;
  CsvRows rows_;
  MetricsFile scrapes_;
  RunPage page_;
};

}  // namespace orrery
