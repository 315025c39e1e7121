#pragma once

#include "cli/command.hpp"
#include "orrery/compare.hpp"

namespace orrery {

/// A topology file, `--set`, and the flags on threads and hosts; then `own`; then a flag for each
/// key.
std::vector<Option> with_topology_options(const std::vector<Option>& own);
sdk::TopologyInput topology_from(const Arguments& arguments);

/// The same but for traffic, with result files beside the topology.
std::vector<Option> with_benchmark_options(std::vector<Option> own);
sdk::CompareRequest benchmarks_from(const Arguments& arguments);

/// With callbacks that log warnings and news.
sdk::JobOptions job_options_from(const Arguments& arguments);

Option threads_option();
std::optional<std::size_t> threads_from(const Arguments& arguments);

/// The JSON with `--json`, and otherwise the text.
template <class Result>
std::string output_for(const Arguments& arguments, const Result& result) {
  return arguments.has("--json") ? to_json(result) : result.text;
}

}  // namespace orrery
