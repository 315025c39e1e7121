#include <fmt/core.h>

#include <set>

#include "cluster/topology/overrides.hpp"
#include "jobs/files/plan_folder.hpp"
#include "jobs/flag_values.hpp"
#include "jobs/jobs.hpp"
#include "jobs/plan/plan_result.hpp"
#include "jobs/report/page/plan_page.hpp"
#include "jobs/report/plan_json.hpp"
#include "jobs/report/plan_text.hpp"
#include "jobs/topology_input.hpp"

namespace orrery {
namespace {

void check_goal(const sdk::PlanRequest& request, JobContext& job) {
  const PlanGoal& goal = request.goal;
  amount_in(fmt::format("{}", goal.target_rate.value_or(1)), "--target-rate");
  amount_in(fmt::format("{}", goal.target_speedup.value_or(1)), "--target-speedup");
  for (const auto& [machine, price] : goal.prices_per_gpu_hour) {
    amount_in(fmt::format("{}", price), "--price-per-gpu-hour");
  }
  if (goal.target_rate && goal.target_speedup) {
    throw InputError({"--target-rate"}, "cannot go with --target-speedup", "Give one of them.");
  }
  if (goal.max_gpus) {
    gpus_in(std::to_string(*goal.max_gpus));
  }
  if (goal.startup_delay) {
    time_in(*goal.startup_delay, "--startup-delay");
  }
  for (const auto& [tokens, length] : goal.acceptance_lengths) {
    amount_in(fmt::format("{}", length), "--acceptance-length");
    if (length < 1 || tokens < 0 || (tokens > 0 && length - 1 > static_cast<double>(tokens))) {
      throw InputError({"--acceptance-length"}, fmt::format("cannot be {}", length),
                       "A step gains at least one token, and at most one more than it drafts.");
    }
  }
  if (goal.frontier && goal.has_target()) {
    throw InputError({"--frontier"}, "cannot go with a target, since it tries every load",
                     "Give one of them.");
  }
  for (const std::string load : {"rate", "speedup", "concurrency", "requests", "duration"}) {
    const auto flag = request.topology.flags.find(load);
    if (flag != request.topology.flags.end() && goal.frontier) {
      job.warn({{{"--" + load}, "is not used, since the frontier has loads of its own", ""}});
    } else if (flag != request.topology.flags.end() && (load == "rate" || load == "speedup") &&
               !flag->second.starts_with('{') && !goal.startup_delay) {
      job.warn({{{"--" + load},
                 "is what a plan finds, so this value is not used",
                 "To size a cluster for it, write --target-" + load + "."}});
    }
  }
}

std::vector<std::string> files_in_use(const sdk::PlanRequest& request, const PlanSpace& space) {
  std::set<std::string> inputs = space.traces();
  inputs.insert({request.topology.file.value_or(""), request.control.value_or("")});
  return {inputs.begin(), inputs.end()};
}

}  // namespace

sdk::PlanResult jobs::plan(const sdk::PlanRequest& request, JobContext& job) {
  const Node topology = with_search_flags(topology_document(request.topology), request.search);
  const ClusterOptions options = job.cluster_options(request.control);
  check_goal(request, job);
  const Hosts hosts = plan_hosts(topology, options);
  job.go_on_or_throw(progress_in("candidates checked", 0, 0));

  const PlanWatch watch = watch_for(job);
  PlanSpace space(topology, request.goal, options, watch);
  std::optional<OutFolder> folder;
  if (request.out) {
    folder.emplace(*request.out, ResultKind::plan, files_in_use(request, space));
  }
  const Plan searched = make_plan(space, request.goal, hosts, options, watch);

  sdk::PlanResult result = folder ? plan_to_share(searched, options)
                                  : plan_result(searched, options, winner_checkpoint(searched));
  result.answer = plan_answer(result);
  if (folder) {
    job.warn(publish_plan(*folder, searched, result, options));
  }
  if (request.keep_files) {
    result.report_html = plan_page(searched, to_node(result));
  }
  result.warnings = job.take_warnings();
  result.text = plan_text(result);
  return result;
}

}  // namespace orrery
