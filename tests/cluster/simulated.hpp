#pragma once

#include <fmt/core.h>

#include "base/document.hpp"
#include "base/json.hpp"
#include "cluster/cluster.hpp"
#include "cluster/summary.hpp"
#include "cluster/topology/resolved_topology.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {

constexpr const char* small_fleet = "model: llama-3.1-8b\nmachine: h100-sxm\n";

/// A whole run in this process.
struct Simulated {
  Node summary;
  Node resolved;
  std::vector<RequestRecord> records;
  ClockNews clock;
  Deployment deployment;
  EngineTotals totals;
  Scrape last_scrape;

  double number(const std::string& key) const { return as_number(summary.at(key)).value(); }
  const RequestRecord& record_of(std::uint64_t id) const {
    return *std::ranges::find(records, id,
                              [](const RequestRecord& record) { return record.ending.request.id; });
  }
};

inline Simulated simulate_with(const std::string& yaml, const ClusterOptions& options,
                               bool uses_leases = true) {
  Cluster cluster(parse_document(yaml, "t.yaml"), options);
  Simulated run{.deployment = cluster.deployment()};
  const RunResult result = cluster.run(
      {uses_leases, {[&](const RequestRecord& record) { run.records.push_back(record); }}});
  run.summary = to_node(make_summary(cluster.topology(), cluster.deployment(), result));
  run.resolved = resolved_topology(cluster.topology(), cluster.deployment());
  run.clock = result.clock;
  run.totals = result.engines.totals;
  run.last_scrape = result.last_scrape;
  return run;
}

inline Simulated simulate(const std::string& yaml, std::size_t threads = 1,
                          bool uses_leases = true) {
  return simulate_with(yaml, {.threads = threads}, uses_leases);
}

inline std::string topology_refusal(const std::string& yaml) {
  return refusal_of([&] { simulate(yaml); });
}

/// Rows are seconds, input tokens and output tokens.
inline std::string trace_topology(const ScratchFolder& folder, const std::string& rows) {
  const std::string path =
      folder.write("trace.csv", "arrived_at,num_prefill_tokens,num_decode_tokens\n" + rows);
  return fmt::format("{}traffic: {{trace: '{}'}}\n", small_fleet, path);
}

inline std::string fingerprint(const Simulated& run) {
  std::string text = to_json(run.summary);
  for (const RequestRecord& record : run.records) {
    text += fmt::format("{} {} {} {} {}\n", record.ending.request.id, record.replica,
                        record.ending.first_token_at.ns(), record.ended_at.ns(), record.attempts);
  }
  return text;
}

}  // namespace orrery::test
