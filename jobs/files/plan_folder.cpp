#include "jobs/files/plan_folder.hpp"

#include "base/document.hpp"
#include "base/json.hpp"
#include "jobs/files/shared_paths.hpp"
#include "jobs/plan/plan_result.hpp"
#include "jobs/report/page/plan_page.hpp"
#include "jobs/report/plan_json.hpp"
#include "jobs/report/plan_text.hpp"

namespace orrery {
namespace {

/// Without a discreet way to the checkpoint, a command takes it from the variable MODEL.
std::optional<std::string> checkpoint_from(const std::string& folder, const Plan& plan) {
  const std::optional<std::string> checkpoint = winner_checkpoint(plan);
  const auto way = checkpoint ? discreet_path(*checkpoint, folder) : std::nullopt;
  // A server would take a bare name for one on Hugging Face, or for a flag.
  return way && !way->starts_with("../") ? "./" + *way : way;
}

}  // namespace

sdk::PlanResult plan_to_share(const Plan& plan, const ClusterOptions& options) {
  sdk::PlanResult result = plan_result(plan, options, checkpoint_from(".", plan));
  const auto hide_paths = [](std::vector<sdk::KeyValue>& set) {
    set = key_values_of(without_private_paths(to_node(set)));
  };
  std::ranges::for_each(result.candidates, hide_paths, &sdk::RankedCandidate::set);
  std::ranges::for_each(result.frontier, hide_paths, &sdk::FrontierPoint::set);
  std::ranges::for_each(result.not_searched, hide_paths);
  for (sdk::RuledOutCandidate& candidate : result.ruled_out) {
    hide_paths(candidate.set);
    candidate.detail = without_private_paths(candidate.detail).text();
  }
  return result;
}

Problems publish_plan(OutFolder& folder, const Plan& plan, const sdk::PlanResult& result,
                      const ClusterOptions& options) {
  const std::string& destination = folder.choose_destination(plan.is_complete);
  if (plan.winner() != nullptr) {
    const std::string caveat =
        plan.is_complete ? ""
                         : "# INCOMPLETE: the plan was interrupted, so this is only the best of a "
                           "partial search.\n";
    const std::optional<std::string> checkpoint = checkpoint_from(destination, plan);
    std::string script = serve_script(winner_of(plan, options, checkpoint), checkpoint);
    folder.file(result_file::script).write(sealed(script.insert(script.find('\n') + 1, caveat)));
    folder.file(result_file::winner)
        .write(sealed(caveat + to_yaml(topology_to_share(winner_topology(plan), destination))));
  } else {
    folder.leave_out(result_file::script);
    folder.leave_out(result_file::winner);
  }
  const Node document = to_node(result);
  folder.file(result_file::report).write(plan_page(plan, document));
  folder.file(result_file::plan).write(to_json(document));
  return folder.publish();
}

}  // namespace orrery
