#pragma once

#include "jobs/files/perfetto_file.hpp"
#include "jobs/files/result_folder.hpp"
#include "orrery/run.hpp"

namespace orrery {

/// Throws InputError if two of a run's outputs are one file, or one is an input. Returns the files
/// that the run reads, and those that it writes besides the result folder.
std::vector<std::string> check_destinations(const sdk::RunRequest& request,
                                            const Topology& topology);

/// Whichever of the result folder, the Perfetto trace and the timeline a run was asked to write.
class RunFiles {
 public:
  /// `in_use` is from `check_destinations`. Throws InputError.
  RunFiles(const sdk::RunRequest& request, const Cluster& cluster,
           const std::vector<std::string>& in_use);

  /// Asks for the scrapes, slices and grants that the files need. Requests go to `add`.
  void follow(RunOptions& options);
  void add(const RequestRecord& record);

  /// Null without `out`.
  OutFolder* out_folder() { return folder_ ? &folder_->folder() : nullptr; }

  // These return warnings.
  Problems publish_timeline(bool is_complete);
  /// The other files.
  Problems publish(const RunResult& result, const sdk::Summary& summary,
                   std::chrono::duration<double> wall);
  /// Fills in the texts that `keep_files` asked for.
  void hand_over(const RunResult& outcome, sdk::RunResult& result);

 private:
  std::optional<RunPage> kept_page_;
  std::string kept_requests_;
  std::optional<ResultFolder> folder_;
  std::optional<PerfettoFile> trace_;
  std::optional<OutputFile> timeline_;
  CsvRows timeline_rows_;
  CsvRows request_rows_;
};

}  // namespace orrery
