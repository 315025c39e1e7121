#pragma once

#include "base/fields.hpp"

namespace orrery {

/// How requests and their tokens pass through one release of an engine, whatever its scheduling
/// policy. The defaults are vLLM's. docs/scheduler.md and docs/deployments.md explain each rule.
struct SchedulerRules {
  /// Whether, without chunked prefill, a prompt above the token budget fails. If not, the engine
  /// starts only with a budget that covers `max_model_len`.
  bool rejects_prompts_over_budget = false;
  /// Whether a prompt is cut only where a KV block ends.
  bool cuts_chunks_at_blocks = false;
  /// Whether SGLang admits by the peak that the cache will reach. If not, it keeps a reserve.
  bool projects_decodes = false;
  /// Whether the scheduler learns of a token only from the next step that samples any.
  bool defers_output = false;
  /// Whether a preempted request decodes again once a chunk has reached the end of its prompt.
  bool resumes_after_prompt = false;
  /// Whether `long_prefill_token_threshold` holds only for chunked prompts that are not alone.
  bool lifts_threshold_when_alone = false;
  /// Whether drafts take blocks and budget as if all were accepted, until their step has ended.
  /// A decode is then cut to fit, as a prompt is. If not, the scheduler foresees what is accepted.
  bool schedules_drafts_as_tokens = false;
  /// Whether a decode pool keeps blocks free for the requests that it has taken on, and frees none
  /// that a step in flight writes.
  bool guards_pulled_blocks = false;
  /// Whether the scheduler's own thread launches the kernels, and does nothing else meanwhile.
  bool launches_in_scheduler_thread = false;
  /// Whether `stream_interval` counts steps. If not, it counts tokens. They differ with drafts.
  bool streams_by_steps = false;
  /// Whether a request goes to a data-parallel rank only once that has a seat for it.
  bool ranks_share_queue = false;
  /// Whether the balancer of ranks counts a waiting request as four running ones.
  bool weighs_waiting_fourfold = false;
  /// Whether a decode pool passes on the token that the prefill pool sampled. If not, it computes
  /// the prompt's last token again.
  bool adopts_first_token = false;
  /// Whether a data-parallel rank that does so sits out the step that the others take.
  bool adoption_takes_a_step = false;
  /// Whether both pools get a request at once, so that their front ends work side by side.
  bool sends_to_both_pools = false;
  /// Whether a request that is preempted for its own blocks keeps those behind it out of the step.
  /// Only with priorities can there be any.
  bool own_victim_ends_step = false;
  /// Whether ranks that share experts never unload a LoRA adapter.
  bool ranks_pin_adapters = false;

  bool operator==(const SchedulerRules&) const = default;
};

SchedulerRules read_scheduler_rules(const Node& map, Problems& problems,
                                    const SchedulerRules& inherited = {});
Node to_node(const SchedulerRules& rules);

}  // namespace orrery
