#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace orrery {

namespace term {

/// The parts of a step, in the order in which they are summed. Those that change from one decode
/// step to the next come last, so that a run of such steps shares the sum of the others.
enum Index : std::size_t {
  elementwise,
  attention_projection,
  mlp,
  experts,
  all_reduce,
  all_to_all,
  pipeline_send,
  lm_head,
  sampling,
  draft,
  kv_load,
  attention_prefill,
  attention_decode,
  host,
  /// A step that was timed whole has this term in place of all those above.
  whole_step,
  /// These are added to a step, whichever source priced it.
  lora,
  lora_load,
  slowdown,
  count
};

constexpr std::array<std::string_view, count> names{"elementwise",
                                                    "attention.projection",
                                                    "mlp",
                                                    "mlp.experts",
                                                    "collective.all_reduce",
                                                    "collective.all_to_all",
                                                    "pipeline.send",
                                                    "lm_head",
                                                    "sampling",
                                                    "draft",
                                                    "kv.load",
                                                    "attention.prefill",
                                                    "attention.decode",
                                                    "host",
                                                    "step",
                                                    "lora",
                                                    "lora.load",
                                                    "slowdown"};

}  // namespace term

/// One value for each term.
template <class Value>
using ByTerm = std::array<Value, term::count>;

}  // namespace orrery
