#pragma once

#include "spec/machine/fragment.hpp"

namespace orrery {

/// Joins the fragments of one machine, and adds their disagreements to `refusals`.
/// A value that overrides beats one that does not; of two that override, the later wins.
Fragment merge_fragments(const std::vector<Fragment>& fragments, SpecRefusals& refusals);

}  // namespace orrery
