#pragma once

#include "jobs/job_context.hpp"
#include "orrery/sweep.hpp"

namespace orrery {

/// Takes resolved topologies, and gives `figures_of_run` for each, in the same order.
using SweepRunner = std::function<std::vector<Node>(const std::vector<Node>& topologies)>;

namespace jobs {

/// Without a `runner`, the runs are done by the job's own threads and hosts.
sdk::SweepResult sweep(const sdk::SweepRequest& request, JobContext& job,
                       const SweepRunner& runner = {});

}  // namespace jobs
}  // namespace orrery
