#pragma once

#include <mutex>

#include "cluster/cluster.hpp"
#include "orrery/job.hpp"

namespace orrery {

/// A job's link to its caller: the options, the callbacks, and the warnings so far.
class JobContext {
 public:
  /// `extensions` are those of `options`, which must outlive this. Throws InputError.
  JobContext(const sdk::JobOptions& options, Extensions extensions);

  ClusterOptions cluster_options(const std::optional<std::string>& control_file = {}) const;

  // These two may be called on any thread.
  void warn(const Problems& warnings);
  void tell(const std::string& news);

  /// Reports progress. False once the caller has cancelled the job.
  bool keep_going(const sdk::Progress& progress);
  /// The same for a job that has no result to give yet: throws CancelledError in place of false.
  void go_on_or_throw(const sdk::Progress& progress);

  Problems take_warnings() { return std::move(warnings_); }

 private:
  const sdk::JobOptions& options_;
  Extensions extensions_;
  std::mutex mutex_;
  Problems warnings_;
  bool is_cancelled_ = false;
};

/// The progress of a stage that has a known number of like parts.
sdk::Progress progress_in(std::string_view stage, std::size_t done, std::size_t total);

}  // namespace orrery
