#include "spec/engine/kv_rules.hpp"

#include <array>

#include "spec/engine/rule_flags.hpp"

namespace orrery {
namespace {

constexpr auto kv_rule_members = std::to_array<RuleFlag<KvRules>>({
    {"frees_window_blocks", &KvRules::frees_window_blocks},
    {"frees_window_blocks_with_connector", &KvRules::frees_window_blocks_with_connector},
    {"frees_chunked_blocks", &KvRules::frees_chunked_blocks},
    {"keeps_window_for_steps_in_flight", &KvRules::keeps_window_for_steps_in_flight},
    {"admits_on_first_chunk", &KvRules::admits_on_first_chunk},
    {"caps_window_at_admission", &KvRules::caps_window_at_admission},
    {"keeps_duplicate_blocks", &KvRules::keeps_duplicate_blocks},
    {"hides_older_duplicates", &KvRules::hides_older_duplicates},
    {"shares_blocks_within_step", &KvRules::shares_blocks_within_step},
    {"keeps_radix_tree", &KvRules::keeps_radix_tree},
    {"reuses_partial_blocks_first", &KvRules::reuses_partial_blocks_first},
    {"drafts_drop_last_hit_block", &KvRules::drafts_drop_last_hit_block},
    {"drafts_match_next_token", &KvRules::drafts_match_next_token},
    {"caches_only_checkpoints", &KvRules::caches_only_checkpoints},
    {"caches_state", &KvRules::caches_state},
    {"caches_state_by_default", &KvRules::caches_state_by_default},
    {"saves_state_after_shared_prefix", &KvRules::saves_state_after_shared_prefix},
    {"needs_state_block_per_seq", &KvRules::needs_state_block_per_seq},
});

}  // namespace

KvRules read_kv_rules(const Node& map, Problems& problems, const KvRules& inherited) {
  return read_rule_flags<KvRules>(map, kv_rule_members, "kv_rules", problems, inherited);
}

Node to_node(const KvRules& rules) {
  return rule_flags_node<KvRules>(rules, kv_rule_members);
}

}  // namespace orrery
