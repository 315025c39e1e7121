#pragma once

#include "jobs/calibrate/measured_runs.hpp"
#include "jobs/job_context.hpp"
#include "orrery/compare.hpp"

namespace orrery {

/// A deployment, and runs that were measured on it.
struct Benchmarks {
  /// Its own traffic is not used.
  Node topology;
  std::vector<MeasuredRun> runs;
  /// The topology file and the result files.
  std::vector<std::string> paths;
};

/// Reads every file that the request names, and warns of what is doubtful. Throws InputError.
Benchmarks read_benchmarks(const sdk::CompareRequest& request, JobContext& job);

}  // namespace orrery
