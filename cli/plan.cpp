#include <fmt/core.h>

#include <cmath>

#include "base/json.hpp"
#include "cli/console.hpp"
#include "cli/interrupt.hpp"
#include "cli/progress.hpp"
#include "cli/topology_arguments.hpp"
#include "cluster/topology/overrides.hpp"
#include "jobs/files/plan_folder.hpp"
#include "jobs/plan/plan_document.hpp"
#include "jobs/report/plan_text.hpp"

namespace orrery {
namespace {

double amount_in(const std::string& text, const std::string& flag) {
  const double amount = as_number(Node::plain(text)).value_or(0);
  if (amount < 1e-6 || amount > 1e9) {
    throw InputError({flag}, "cannot be " + in_quotes(text),
                     "Write a number from 0.000001 to a billion, with no unit.");
  }
  return amount;
}

PlanGoal goal_from(const Arguments& arguments) {
  const auto amount = [&](const std::string& flag) {
    const std::optional<std::string> text = arguments.value(flag);
    return text ? std::optional(amount_in(*text, flag)) : std::nullopt;
  };
  PlanGoal goal{amount("--target-rate"), amount("--target-speedup")};
  if (goal.target_rate && goal.target_speedup) {
    throw InputError({"--target-rate"}, "cannot go with --target-speedup", "Give one of them.");
  }
  for (const std::string& price : arguments.values("--price-per-gpu-hour")) {
    const std::size_t start = price.rfind('=') + 1;
    goal.prices_per_gpu_hour[price.substr(0, start > 0 ? start - 1 : 0)] =
        amount_in(price.substr(start), "--price-per-gpu-hour");
  }
  for (const std::string load : {"rate", "speedup"}) {
    if (arguments.has("--" + load)) {
      log_warnings({{{"--" + load},
                     "is what a plan finds, so this value is not used",
                     "To size a cluster for it, write --target-" + load + "."}});
    }
  }
  return goal;
}

Node topology_with_search(const Arguments& arguments) {
  Node topology = topology_from(arguments);
  for (const std::string& text : arguments.values("--search")) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw InputError({"--search"}, in_quotes(text) + " is not a dotted key and its values",
                       "Write it like --search engines.main.tensor_parallel_size=2,4,8.");
    }
    const std::string key = text.substr(0, equals);
    const std::string values = text.substr(equals + 1);
    override_key(
        topology, {"search", key},
        parse_flag_value(values.starts_with('[') ? values : "[" + values + "]", "--search " + key));
  }
  return topology;
}

std::vector<std::string> files_in_use(const Arguments& arguments,
                                      const std::vector<Candidate>& candidates) {
  std::set<std::string> inputs{arguments.value("TOPOLOGY").value_or(""),
                               arguments.value("--control").value_or("")};
  for (const Candidate& candidate : candidates) {
    if (const Node* trace = value_at(candidate.search.topology, {"traffic", "trace"})) {
      inputs.insert(trace->text());
    }
  }
  return {inputs.begin(), inputs.end()};
}

ExitStatus plan_cluster(const Arguments& arguments) {
  const Node topology = topology_with_search(arguments);
  const ClusterOptions options = cluster_options_from(arguments);
  const PlanGoal goal = goal_from(arguments);
  const Hosts hosts = plan_hosts(topology, options);

  ProgressLine progress;
  const PlanWatch watch{[&](std::string_view stage, std::size_t done, std::size_t total) {
                          progress.draw(static_cast<double>(done) /
                                            static_cast<double>(std::max<std::size_t>(1, total)),
                                        fmt::format("{} of {} {}", done, total, stage));
                          return !was_interrupted();
                        },
                        [&](const std::string& news) {
                          progress.wipe();
                          log_news(news);
                        },
                        [&](const Problem& warning) {
                          progress.wipe();
                          log_warnings({warning});
                        }};
  catch_interrupts();
  std::vector<Candidate> candidates = make_candidates(topology, goal, options, watch);
  std::optional<OutFolder> folder;
  if (const auto out = arguments.value("--out")) {
    folder.emplace(*out, ResultKind::plan, files_in_use(arguments, candidates));
  }
  const Plan plan = make_plan(std::move(candidates), goal, hosts, options, watch);
  progress.wipe();

  Node document =
      folder ? plan_to_share(plan, options) : plan_document(plan, options, winner_checkpoint(plan));
  document.set("answer", plan_answer(document));
  if (folder) {
    log_warnings(publish_plan(*folder, plan, document, options));
  }
  print(arguments.has("--json") ? to_json(document) : plan_text(document));
  if (!plan.is_complete) {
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
