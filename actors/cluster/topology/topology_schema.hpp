#pragma once

#include "base/node.hpp"
#include "cluster/topology/extensions.hpp"

namespace orrery {

/// A JSON Schema (draft 7) of the topology file, from the parser's tables of keys.
/// It checks each key by itself, and no rule that ties two together.
Node topology_schema(const Extensions& extensions);

}  // namespace orrery
