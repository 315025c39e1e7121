#pragma once

#include <string>
#include <vector>

#include "jobs/calibrate/benchmark_case.hpp"

namespace orrery::refit {

struct Folders {
  std::string data;
  std::string configs;
};

/// A row of serving/points.csv.
struct ServingRun {
  std::string id;
  std::string source;
  bool is_tier_a = false;
  /// The names of the shipped machine and of the model's config file.
  std::string machine;
  std::string model;
  /// The nominal length of a prompt.
  std::int64_t input_tokens = 0;
  /// If not, it is assumed, and so is the weight of the first wave in the mean TTFT.
  bool states_requests = false;
  /// What `orrery run` is given. Null for a run whose requests come from a log.
  Node topology;
  BenchmarkCase benchmark;
};

/// Throws InputError. A run that Orrery refuses is left out, with a line on standard error.
std::vector<ServingRun> read_serving_runs(const Folders& folders);

/// The deployment of a shipped model on a shipped machine, with room for a short request.
Deployment shipped_deployment(const Folders& folders, const std::string& machine);

/// What the cluster of actors gives for the run, with the constants that ship.
Figures run_on_cluster(const ServingRun& run);

}  // namespace orrery::refit
