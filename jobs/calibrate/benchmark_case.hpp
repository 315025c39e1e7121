#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "cluster/deployment.hpp"
#include "lp/traffic/workload.hpp"

namespace orrery {

namespace figure {

enum Index : std::size_t {
  mean_tpot,
  output_throughput,
  mean_ttft,
  median_ttft,
  median_itl,
  count
};

/// As in summary.json and in the results of `vllm bench serve`.
constexpr std::array<std::string_view, count> names{
    "mean_tpot_ms", "output_throughput", "mean_ttft_ms", "median_ttft_ms", "median_itl_ms"};

}  // namespace figure

/// What a benchmark run reports. A figure that it lacks is empty.
using Figures = std::array<std::optional<double>, figure::count>;

/// A benchmark run of one replica: all but the machine's timing, and what was measured.
struct BenchmarkCase {
  ModelShape model;
  EngineSettings settings;
  KvLayout kv;
  /// The most requests in flight.
  std::optional<std::int64_t> concurrency;
  std::vector<Demand> demands;
  Figures measured;
};

/// The requests that the topology would send to its first pool, with nothing measured yet.
/// Throws InputError unless it has one replica, and traffic of a known and bounded length.
BenchmarkCase benchmark_case(const Topology& topology, const Deployment& deployment);

/// The law that prices the case on this machine: its fitted law, or else the analytic one.
StepLaw law_of(const BenchmarkCase& run, const MachineSpec& machine);

/// Runs the case on one engine, with no actors. The figures are those of the cluster, to the bit.
Figures simulate(const BenchmarkCase& run, const MachineSpec& machine);

}  // namespace orrery
