#include "orrery/plan.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/progress.hpp"
#include "cli/topology_arguments.hpp"
#include "jobs/flag_values.hpp"

namespace orrery {
namespace {

sdk::PlanGoal goal_from(const Arguments& arguments) {
  const auto amount = [&](const std::string& flag) {
    const std::optional<std::string> text = arguments.value(flag);
    return text ? std::optional(amount_in(*text, flag)) : std::nullopt;
  };
  sdk::PlanGoal goal{amount("--target-rate"), amount("--target-speedup")};
  for (const std::string& price : arguments.values("--price-per-gpu-hour")) {
    const std::size_t start = price.rfind('=') + 1;
    goal.prices_per_gpu_hour[price.substr(0, start > 0 ? start - 1 : 0)] =
        amount_in(price.substr(start), "--price-per-gpu-hour");
  }
  return goal;
}

ExitStatus plan_cluster(const Arguments& arguments) {
  const sdk::PlanRequest request{topology_from(arguments), arguments.values("--search"),
                                 goal_from(arguments), arguments.value("--out"),
                                 arguments.value("--control")};
  ProgressLine progress;
  const sdk::PlanResult result =
      sdk::plan(request, progress.following(job_options_from(arguments)));
  progress.wipe();
  print(output_for(arguments, result));
  if (!result.complete) {
    log_warnings({{{}, "interrupted: the plan holds only the searches that were done"}});
    return ExitStatus::interrupted;
  }
  return ExitStatus::done;
}

}  // namespace

Command plan_command() {
  using Kind = Option::Kind;
  std::vector<Option> options = with_topology_options({
      {"--search", Kind::values, "KEY=A,B,...",
       "try these values of any key (default: layouts and batch limits)"},
      {"--target-rate", Kind::value, "RATE", "find the fewest GPUs for so many requests a second"},
      {"--target-speedup", Kind::value, "TIMES", "or for the trace at so many times its own rate"},
      {"--price-per-gpu-hour", Kind::values, "[MACHINE=]PRICE", "rank by cost"},
      {"--out", Kind::value, "DIR", "write report.html, plan.json, winner.yaml and serve.sh"},
      {"--json", Kind::flag, "", "print plan.json and nothing else"},
      {"--control", Kind::value, "FILE", "write there what a host that is started by hand needs"},
  });
  std::ranges::find(options, "--threads", &Option::name)->help =
      "candidates searched at once in a process (default: one for each core)";
  std::ranges::find(options, "--nodes", &Option::name)->help =
      "search on N more local processes too";
  return {"plan",
          "Find the layout that serves the most within an SLO, or the fewest GPUs for a load",
          "orrery plan --model llama-3.1-70b --machine h100-sxm --ttft 500ms --tpot 50ms "
          "--target-rate 40",
          options, plan_cluster};
}

}  // namespace orrery
