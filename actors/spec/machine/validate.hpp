#pragma once

#include "spec/machine/fragment.hpp"

namespace orrery {

/// What is known of the deployment. A check is skipped if its input is empty.
struct SpecUse {
  std::vector<std::int64_t> widths;
  Pins stack;
  /// Whether a stack that differs from the pins is refused.
  bool strict = false;
};

struct StackDifference {
  std::string component;
  std::string pinned;
  std::string given;
};

struct Validation {
  SpecRefusals refusals;
  std::vector<StackDifference> stack_differences;
  std::vector<std::string> not_asked;
  std::vector<std::string> asked_in_part;
};

/// A map of versions by component; null is none. Throws InputError.
Pins read_stack(const Node& versions);

/// Refuses each field that is missing, and each peak figure with no derate.
void check_complete(const Fragment& machine, SpecRefusals& refusals);

/// Every check of a merged machine. `refusals` are those of reading and merging it.
Validation validate_machine(const Fragment& machine, const SpecUse& use, SpecRefusals refusals);

/// `ok`, `refusals`, `stack_differences`, `not_asked` and `asked_in_part`.
Node to_node(const Validation& validation);

}  // namespace orrery
