#pragma once

// The jobs that speak to a running simulation, through the file that its `control` wrote.

#include "cluster/control/control_file.hpp"
#include "cluster/control/guest.hpp"
#include "jobs/job_context.hpp"

namespace orrery {

/// What a run answers to a command.
struct ControlAnswer {
  Node body;
  /// What the command prints.
  std::string text;
};

/// Connects, in order to host LPs.
Guest connect_as_host(const Ticket& ticket, const ServeOptions& options, JobContext& job);
std::string joining_news(const LpClass& joined);

namespace jobs {

/// The table of LPs, or one actor's state.
ControlAnswer inspect(const std::string& control_file, const std::optional<std::string>& actor,
                      JobContext& job);
ControlAnswer pause(const std::string& control_file, JobContext& job);
ControlAnswer resume(const std::string& control_file, JobContext& job);
ControlAnswer detach(const std::string& control_file, const std::string& pool, JobContext& job);
/// Adds the pools that `document` has under `engines`, and hosts them until the run ends.
/// Without a document, each of the job's kinds of LP is a pool of one.
void attach(const std::string& control_file, const std::optional<Node>& document, JobContext& job);

}  // namespace jobs
}  // namespace orrery
