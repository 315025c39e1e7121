#pragma once

#include "cluster/cluster.hpp"

namespace orrery {

/// The content of summary.json: results only, the same on any host and with any placement.
Node make_summary(const Topology& topology, const Deployment& deployment, const RunResult& run);

/// The requests that completed or failed.
std::int64_t ended_count(const ResultsReport& results);

/// The share of all requests that met the SLO. Absent without an SLO, or without requests.
std::optional<double> slo_attainment(const Topology& topology, const RunResult& run);

/// Each cause for which requests failed, and how many did.
using FailureCounts = std::vector<std::pair<std::string, std::int64_t>>;
FailureCounts failures_of(const ResultsReport& results);
/// The `failures` object of summary.json and plan.json.
Node failures_node(const FailureCounts& failures);

/// As it stands in summary.json and requests.csv.
std::string_view outcome_name(Outcome outcome);

}  // namespace orrery
