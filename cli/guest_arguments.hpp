#pragma once

#include "cli/command.hpp"
#include "cli/topology_arguments.hpp"
#include "jobs/control.hpp"
#include "sdk/extensions.hpp"

namespace orrery {

/// The first argument of every command that speaks to a running simulation.
inline Option control_file_option() {
  return {.name = "FILE",
          .help = "what 'orrery run --control FILE' wrote, or - for standard input",
          .required = true};
}

/// Calls `work(control_file, job)`, with a job whose warnings and news are logged.
template <class Work>
auto as_guest(const Arguments& arguments, const Work& work) {
  const sdk::JobOptions options = job_options_from(arguments);
  JobContext job(options, adapted(options.extensions));
  return work(arguments.value("FILE").value(), job);
}

}  // namespace orrery
