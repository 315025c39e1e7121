#include "jobs/report/page/plan_page.hpp"

#include "jobs/report/page/page.hpp"
#include "jobs/report/page/texts.hpp"

namespace orrery {

std::string plan_page(const Plan& plan, const Node& document) {
  const Candidate& shown = plan.winner() != nullptr ? *plan.winner() : plan.candidates.front();
  const auto section = [&](const char* key) {
    // One that cannot run has no job, and so no defaults.
    const Node* value =
        (shown.search.topology.is_map() ? shown.search.topology : shown.written).find(key);
    return value != nullptr ? *value : Node::map();
  };
  const Node* model = shown.written.find("model");
  return page_of(page_text::plan_script,
                 question_of(model != nullptr ? *model : Node(),
                             section("traffic").erase("rate").erase("speedup"))
                     .set("slo", section("slo"))
                     .set("plan", document));
}

}  // namespace orrery
