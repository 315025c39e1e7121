#pragma once

#include "cluster/topology/extensions.hpp"
#include "orrery/extensions.hpp"

namespace orrery {

/// A program's extensions as Orrery's own. `given` must outlive them. Throws InputError for a bad
/// name or an empty function.
Extensions adapted(const sdk::Extensions& given);
/// Likewise for one kind of LP.
OwnKind adapted(const std::string& name, const sdk::LpKind& kind);

}  // namespace orrery
