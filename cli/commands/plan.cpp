#include "orrery/plan.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include <algorithm>
#include <filesystem>

#include "base/node.hpp"
#include "cli/console.hpp"
#include "cli/progress.hpp"
#include "cli/topology_arguments.hpp"
#include "jobs/flag_values.hpp"

namespace orrery {
namespace {

/// None if there is only one, which is then a flag like any other.
std::vector<std::string> machines_from(const Arguments& arguments) {
  std::vector<std::string> machines;
  for (const std::string& text : arguments.values("--machine")) {
    // In brackets, commas are between the fragments of one machine.
    std::vector<std::string> names{text};
    std::error_code is_absent;
    if (!text.starts_with('[') && !text.starts_with('{') &&
        !std::filesystem::exists(text, is_absent)) {
      boost::split(names, text, boost::is_any_of(", "), boost::token_compress_on);
    }
    std::ranges::copy_if(names, std::back_inserter(machines), [&](const std::string& name) {
      return std::ranges::count(machines, name) == 0;
    });
  }
  return machines.size() > 1 ? machines : std::vector<std::string>();
}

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
  for (const std::string& drafts : arguments.values("--acceptance-length")) {
    const std::size_t start = drafts.rfind('=') + 1;
    const auto tokens = start > 0 ? as_integer(drafts.substr(0, start - 1)) : 0;
    if (!tokens || (start > 0 && *tokens < 1)) {
      throw InputError(
          {"--acceptance-length"}, "cannot be " + in_quotes(drafts),
          "Write a length such as 2.2, or the tokens drafted and their length: 3=2.5.");
    }
    goal.acceptance_lengths[*tokens] = amount_in(drafts.substr(start), "--acceptance-length");
  }
  goal.frontier = arguments.has("--frontier");
  goal.machines = machines_from(arguments);
  if (const std::optional<std::string> most = arguments.value("--max-gpus")) {
    goal.max_gpus = gpus_in(*most);
  }
  goal.startup_delay = arguments.value("--startup-delay");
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
      {"--frontier", Kind::flag, "",
       "draw each machine's tokens/s per GPU against tokens/s per user; needs no SLO"},
      {"--max-gpus", Kind::value, "N", "the most in a candidate (default for --frontier: 72)"},
      {"--acceptance-length", Kind::values, "[TOKENS=]LENGTH",
       "also try drafts, which gain so many tokens a step: 2.2, or 3=2.5"},
      {"--search", Kind::values, "KEY=A,B,...",
       "try these values of any key (default: layouts and batch limits)"},
      {"--target-rate", Kind::value, "RATE", "find the fewest GPUs for so many requests a second"},
      {"--target-speedup", Kind::value, "TIMES",
       "or for the traffic at so many times its own rate"},
      {"--price-per-gpu-hour", Kind::values, "[MACHINE=]PRICE", "rank by cost"},
      {"--startup-delay", Kind::value, "TIME",
       "for a rate that changes: how long a new replica takes (default 2min)"},
      {"--out", Kind::value, "DIR", "write report.html, plan.json, winner.yaml and serve.sh"},
      {"--json", Kind::flag, "", "print plan.json and nothing else"},
      {"--control", Kind::value, "FILE", "write there what a host that is started by hand needs"},
  });
  std::ranges::find(options, "--threads", &Option::name)->help =
      "candidates searched at once in a process (default: one for each core)";
  std::ranges::find(options, "--nodes", &Option::name)->help =
      "search on N more local processes too";
  Option& machine = *std::ranges::find(options, "--machine", &Option::name);
  machine.kind = Kind::values;
  machine.help += ", or several to compare: h200-sxm,b200";
  return {"plan",
          "Find the best layout for an SLO, the cheapest fleet for a load, or the whole frontier",
          "orrery plan --model llama-3.1-70b --machine h100-sxm --ttft 500ms --tpot 50ms "
          "--target-rate 40",
          options, plan_cluster};
}

}  // namespace orrery
