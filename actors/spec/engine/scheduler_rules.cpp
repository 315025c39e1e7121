#include "spec/engine/scheduler_rules.hpp"

#include <array>

#include "spec/engine/rule_flags.hpp"

namespace orrery {
namespace {

constexpr auto scheduler_rule_members = std::to_array<RuleFlag<SchedulerRules>>({
    {"rejects_prompts_over_budget", &SchedulerRules::rejects_prompts_over_budget},
    {"cuts_chunks_at_blocks", &SchedulerRules::cuts_chunks_at_blocks},
    {"projects_decodes", &SchedulerRules::projects_decodes},
    {"defers_output", &SchedulerRules::defers_output},
    {"resumes_after_prompt", &SchedulerRules::resumes_after_prompt},
    {"lifts_threshold_when_alone", &SchedulerRules::lifts_threshold_when_alone},
    {"schedules_drafts_as_tokens", &SchedulerRules::schedules_drafts_as_tokens},
    {"guards_pulled_blocks", &SchedulerRules::guards_pulled_blocks},
    {"launches_in_scheduler_thread", &SchedulerRules::launches_in_scheduler_thread},
    {"streams_by_steps", &SchedulerRules::streams_by_steps},
    {"ranks_share_queue", &SchedulerRules::ranks_share_queue},
    {"weighs_waiting_fourfold", &SchedulerRules::weighs_waiting_fourfold},
    {"adopts_first_token", &SchedulerRules::adopts_first_token},
    {"adoption_takes_a_step", &SchedulerRules::adoption_takes_a_step},
    {"sends_to_both_pools", &SchedulerRules::sends_to_both_pools},
    {"own_victim_ends_step", &SchedulerRules::own_victim_ends_step},
    {"ranks_pin_adapters", &SchedulerRules::ranks_pin_adapters},
});

}  // namespace

SchedulerRules read_scheduler_rules(const Node& map, Problems& problems,
                                    const SchedulerRules& inherited) {
  return read_rule_flags<SchedulerRules>(map, scheduler_rule_members, "scheduler_rules", problems,
                                         inherited);
}

Node to_node(const SchedulerRules& rules) {
  return rule_flags_node<SchedulerRules>(rules, scheduler_rule_members);
}

}  // namespace orrery
