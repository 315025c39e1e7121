#include <algorithm>

#include "cli/commands/cost.hpp"
#include "cli/console.hpp"
#include "cli/topology_arguments.hpp"
#include "jobs/cost/import_prices.hpp"
#include "sdk/extensions.hpp"

namespace orrery {
namespace {

ExitStatus import_price_list(const Arguments& arguments) {
  const sdk::JobOptions options = job_options_from(arguments);
  JobContext job(options, adapted(options.extensions));
  print(import_prices(
      {topology_from(arguments), arguments.values("PATH"), *arguments.value("--output")}, job));
  return ExitStatus::done;
}

}  // namespace

Command cost_import_command() {
  std::vector<Option> options{
      {.name = "PATH",
       .kind = Option::Kind::values,
       .help = "kernel tables or step logs: CSV files, gzipped or not, or their folder",
       .required = true},
      {.name = "--output",
       .placeholder = "FILE",
       .help = "the price list to write",
       .alias = "-o",
       .required = true}};
  const std::vector<std::string> subject{"--model", "--machine",      "--tensor-parallel-size",
                                         "--dtype", "--quantization", "--kv-cache-dtype"};
  for (Option option : with_topology_options({})) {
    if (std::ranges::count(subject, option.name) > 0) {
      option.required = option.name == "--model" || option.name == "--machine";
      option.group = "What was measured";
      options.push_back(option);
    }
  }
  return {"import", "Turn kernel tables or step logs into a price list",
          "orrery cost import steps.csv --model llama-3.1-8b --machine h100-sxm -o prices.yaml",
          options, import_price_list};
}

}  // namespace orrery
