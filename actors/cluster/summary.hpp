#pragma once

#include "cluster/cluster.hpp"
#include "orrery/summary.hpp"

namespace orrery {

/// Results only: the same on any host and with any placement.
sdk::Summary make_summary(const Topology& topology, const Deployment& deployment,
                          const RunResult& run);

/// The figures alone: not how sure they are, or what limits the deployment.
sdk::Summary summary_of_figures(const Topology& topology, const Deployment& deployment,
                                const RunResult& run);

/// The requests that completed or failed, but for those of the warm-up.
std::int64_t ended_count(const ResultsReport& results);

/// The share that met it, of the requests that have an SLO. Absent if there are none.
std::optional<double> slo_attainment(const Topology& topology, const RunResult& run);
/// Whether each class that has an SLO meets it. Likewise absent.
std::optional<bool> slo_met(const Topology& topology, const RunResult& run);

/// Each cause for which requests failed, and how many did.
sdk::Named<std::int64_t> failures_of(const ResultsReport& results);

sdk::Named<MemoryPlan> memory_by_pool(const Deployment& deployment);

/// A statistic of a latency, or `output_throughput`, by its key in summary.json.
std::optional<double> figure_named(const sdk::Summary& summary, std::string_view key);

/// The content of summary.json.
Node to_node(const sdk::Summary& summary);

/// As it stands in summary.json and requests.csv.
std::string_view outcome_name(Outcome outcome);

}  // namespace orrery
