#pragma once

#include "spec/machine/fragment.hpp"

namespace orrery {

/// The fields behind a path or a quantity, as rows of `path`, `value`, `derate`, `effective_value`
/// and `suppliers`. What a spec does not give is null. Throws InputError for an unknown subject.
Node explain_machine(const Fragment& machine, const std::string& subject);

}  // namespace orrery
