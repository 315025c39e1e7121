#include "orrery/calibrate.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/topology_arguments.hpp"

namespace orrery {
namespace {

ExitStatus calibrate_on_benchmarks(const Arguments& arguments) {
  const sdk::CalibrateRequest request{benchmarks_from(arguments), arguments.value("--out")};
  const sdk::CalibrateResult result = sdk::calibrate(request, job_options_from(arguments));
  print(output_for(arguments, result));
  if (!result.is_better_than_none) {
    return request.out ? ExitStatus::refused : ExitStatus::done;
  }
  log_news(request.out
               ? fmt::format("list it after the machine's other parts, as in 'machine: [{}, {}]'",
                             result.machine, *request.out)
               : "nothing was written: add -o FRAGMENT to keep the fit");
  return ExitStatus::done;
}

}  // namespace

Command calibrate_command() {
  return {"calibrate", "Fit a machine to the results of your own benchmarks",
          "orrery calibrate --model llama-3.1-8b --machine h100-sxm results/*.json -o mine.yaml",
          with_benchmark_options({{.name = "--out",
                                   .placeholder = "FRAGMENT",
                                   .help = "the machine fragment to write",
                                   .alias = "-o"}}),
          calibrate_on_benchmarks};
}

}  // namespace orrery
