#include "orrery/conform.hpp"

#include "cli/console.hpp"
#include "cli/topology_arguments.hpp"

namespace orrery {
namespace {

ExitStatus compare_schedulers(const Arguments& arguments) {
  const sdk::ConformResult result =
      sdk::conform({topology_from(arguments)}, job_options_from(arguments));
  print(output_for(arguments, result));
  return result.identical() ? ExitStatus::done : ExitStatus::schedulers_differ;
}

}  // namespace

Command conform_command() {
  return {"conform", "Run the real engine's scheduler and Orrery's model, and show where they part",
          "orrery conform --model llama-3.1-8b --machine h100-sxm --requests 200 --rate 20",
          with_topology_options({{"--json", Option::Kind::flag, "", "print JSON"}}),
          compare_schedulers};
}

}  // namespace orrery
