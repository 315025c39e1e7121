#pragma once

#include "orrery/job.hpp"
#include "orrery/summary_parts.hpp"

namespace orrery::sdk {

/// A deployment, and benchmarks that were run on the real one.
struct CompareRequest {
  /// Its traffic is not used.
  TopologyInput topology{};
  /// Results of `vllm bench serve`, SGLang's benchmark, GuideLLM or AIPerf, or folders of them. If
  /// `topology` has no file or text, one of these may be the topology.
  std::vector<std::string> files{};
  /// As it was given to the benchmark, for the files that do not hold it.
  std::optional<double> random_range_ratio{};
};

struct ComparedFigure {
  double measured = 0;
  double predicted = 0;
  /// predicted / measured - 1
  double error = 0;
};

struct ComparedRun {
  std::string name{};
  /// By their names in summary.json.
  Named<ComparedFigure> figures{};
};

/// Of the relative errors in one figure over several runs, without their signs.
struct ErrorSizes {
  double median = 0;
  double worst = 0;
};

struct CompareResult {
  std::vector<ComparedRun> runs{};
  /// By figure.
  Named<ErrorSizes> errors{};
  Problems warnings{};
  /// What `orrery compare` prints.
  std::string text{};
};

/// Simulates each measured run, and sets the predictions beside the measurements.
CompareResult compare(const CompareRequest& request, const JobOptions& options = {});

/// What `orrery compare --json` prints.
std::string to_json(const CompareResult& result);

}  // namespace orrery::sdk
