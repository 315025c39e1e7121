#include "orrery/check.hpp"

#include "cli/console.hpp"
#include "cli/topology_arguments.hpp"

namespace orrery {
namespace {

ExitStatus check_topology(const Arguments& arguments) {
  try {
    const sdk::CheckResult result =
        sdk::check({topology_from(arguments)}, job_options_from(arguments));
    print(output_for(arguments, result));
    throw_if_any(result.misfits);
    return ExitStatus::done;
  } catch (const sdk::InputErrorWithCommands& error) {
    print(arguments.has("--json") ? error.json : error.text);
    throw;
  }
}

}  // namespace

Command check_command() {
  return {"check", "Validate a topology without running it: memory, LPs, channels and placement",
          "orrery check --model llama-3.1-70b --machine h100-sxm --tensor-parallel-size 4",
          with_topology_options({{"--json", Option::Kind::flag, "", "print JSON"}}),
          check_topology};
}

}  // namespace orrery
