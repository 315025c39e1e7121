#pragma once

#include "cli/command.hpp"
#include "jobs/calibrate/measured_runs.hpp"

namespace orrery {

/// The options of `run` but for traffic, with result files beside the topology; then `own`.
std::vector<Option> with_benchmark_options(std::vector<Option> own);

/// A deployment, and runs that were measured on it.
struct Benchmarks {
  /// Its own traffic is not used.
  Node topology;
  std::vector<MeasuredRun> runs;
  /// The topology file and the result files.
  std::vector<std::string> paths;
};

/// Reads every file that the arguments name, and logs what is doubtful. Throws InputError.
Benchmarks benchmarks_from(const Arguments& arguments);

}  // namespace orrery
