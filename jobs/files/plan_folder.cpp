#include "jobs/files/plan_folder.hpp"

#include "base/document.hpp"
#include "base/json.hpp"
#include "jobs/files/shared_paths.hpp"
#include "jobs/plan/plan_document.hpp"
#include "jobs/report/page/plan_page.hpp"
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

Node plan_to_share(const Plan& plan, const ClusterOptions& options) {
  Node document = plan_document(plan, options, checkpoint_from(".", plan));
  for (const char* const key : {"candidates", "ruled_out", "not_searched"}) {
    document.set(key, without_private_paths(document.at(key)));
  }
  return document;
}

Problems publish_plan(OutFolder& folder, const Plan& plan, const Node& document,
                      const ClusterOptions& options) {
  const std::string& destination = folder.choose_destination(plan.is_complete);
  if (plan.winner() != nullptr) {
    const std::string caveat =
        plan.is_complete ? ""
                         : "# INCOMPLETE: the plan was interrupted, so this is only the best of a "
                           "partial search.\n";
    const std::optional<std::string> checkpoint = checkpoint_from(destination, plan);
    std::string script = serve_script(winner_pools(plan, options, checkpoint), checkpoint);
    folder.file(result_file::script).write(sealed(script.insert(script.find('\n') + 1, caveat)));
    folder.file(result_file::winner)
        .write(sealed(caveat + to_yaml(topology_to_share(winner_topology(plan), destination))));
  } else {
    folder.leave_out(result_file::script);
    folder.leave_out(result_file::winner);
  }
  folder.file(result_file::report).write(plan_page(plan, document));
  folder.file(result_file::plan).write(to_json(document));
  return folder.publish();
}

}  // namespace orrery
