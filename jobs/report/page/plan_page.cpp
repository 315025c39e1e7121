#include "jobs/report/page/plan_page.hpp"

#include "jobs/plan/frontier/closed_loop.hpp"
#include "jobs/report/page/page.hpp"
#include "jobs/report/page/texts.hpp"

namespace orrery {

std::string plan_page(const Plan& plan, const Node& document) {
  const Candidate& shown = plan.example();
  const auto section = [&](const char* key) {
    // One that cannot run has no job, and so no defaults.
    const Node* value =
        (shown.search.topology.is_map() ? shown.search.topology : shown.written).find(key);
    return value != nullptr ? *value : Node::map();
  };
  const Node* model = shown.written.find("model");
  const PlanTraffic& traffic = *shown.traffic;
  // Without the pace that the plan turns.
  Node asked = plan.goal.frontier ? without_own_pace(traffic.section)
               : traffic.changing ? traffic.changing->section
                                  : Node(traffic.section).erase("rate").erase("speedup");
  return page_of(plan.goal.frontier ? page_text::frontier_script : page_text::plan_script,
                 question_of(model != nullptr ? *model : Node(), asked)
                     .set("slo", section("slo"))
                     .set("plan", document));
}

}  // namespace orrery
