#include "cli/console.hpp"
#include "cli/topology_arguments.hpp"

namespace orrery {
namespace {

ExitStatus compare_with_benchmarks(const Arguments& arguments) {
  print(
      output_for(arguments, sdk::compare(benchmarks_from(arguments), job_options_from(arguments))));
  return ExitStatus::done;
}

}  // namespace

Command compare_command() {
  return {"compare", "Print predictions beside the results of your own benchmarks",
          "orrery compare --model llama-3.1-8b --machine h100-sxm results/*.json",
          with_benchmark_options({}), compare_with_benchmarks};
}

}  // namespace orrery
