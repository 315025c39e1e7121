#include "orrery/sweep.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/progress.hpp"
#include "cli/topology_arguments.hpp"
#include "jobs/flag_values.hpp"

namespace orrery {
namespace {

ExitStatus sweep_topology(const Arguments& arguments) {
  if (arguments.has("--csv") && arguments.has("--json")) {
    throw InputError({"--csv"}, "cannot go with --json", "Give one of them.");
  }
  sdk::SweepRequest request{.topology = topology_from(arguments),
                            .search = arguments.values("--search"),
                            .figures = arguments.values("--figure"),
                            .control = arguments.value("--control")};
  if (const auto seeds = arguments.value("--seeds")) {
    request.seeds = seeds_in(*seeds);
  }
  ProgressLine progress;
  const sdk::SweepResult result =
      sdk::sweep(request, progress.following(job_options_from(arguments)));
  progress.wipe();
  print(arguments.has("--csv") ? to_csv(result) : output_for(arguments, result));
  return ExitStatus::done;
}

}  // namespace

Command sweep_command() {
  using Kind = Option::Kind;
  std::vector<Option> options = with_topology_options({
      {"--search", Kind::values, "KEY=A,B,...", "run these values of any key"},
      {"--seeds", Kind::value, "N", "runs of each combination (default: 10)"},
      {"--figure", Kind::values, "NAME", "judge by this figure of summary.json: p99_ttft_ms"},
      {"--csv", Kind::flag, "", "print every figure as CSV"},
      {"--json", Kind::flag, "", "print every figure as JSON"},
      {"--control", Kind::value, "FILE", "write there what a host that is started by hand needs"},
  });
  std::ranges::find(options, "--threads", &Option::name)->help =
      "runs at once in a process (default: one for each core)";
  std::ranges::find(options, "--nodes", &Option::name)->help = "run on N more local processes too";
  return {
      "sweep", "Compare settings over several seeds, and say whether B beats A",
      "orrery sweep cluster.yaml --search router.policy=round-robin,least-outstanding --seeds 10",
      options, sweep_topology};
}

}  // namespace orrery
