#include "spec/engine/worker_rules.hpp"

#include <array>

#include "spec/engine/rule_flags.hpp"

namespace orrery {
namespace {

constexpr auto worker_rule_members = std::to_array<RuleFlag<WorkerRules>>({
    {"graphs_hold_prefills", &WorkerRules::graphs_hold_prefills},
    {"places_ranks_within_stages", &WorkerRules::places_ranks_within_stages},
    {"last_stage_takes_spare_layer", &WorkerRules::last_stage_takes_spare_layer},
    {"splits_small_steps", &WorkerRules::splits_small_steps},
});

}  // namespace

WorkerRules read_worker_rules(const Node& map, Problems& problems, const WorkerRules& inherited) {
  return read_rule_flags<WorkerRules>(map, worker_rule_members, "worker_rules", problems,
                                      inherited);
}

Node to_node(const WorkerRules& rules) {
  return rule_flags_node<WorkerRules>(rules, worker_rule_members);
}

}  // namespace orrery
