#pragma once

#include "cluster/deployment.hpp"

namespace orrery {

/// Finds the kind of LP that a pool names, and checks that and its scheduling policy against its
/// settings. Refusals go to its keys, but a name that is not known throws InputError.
void read_extension_keys(const PoolTopology& declared, const Extensions& extensions, Pool& pool);

}  // namespace orrery
