#pragma once

#include "base/node.hpp"
#include "schema/document.capnp.h"

namespace orrery {

void to_wire(const Node& node, wire::Node::Builder out);
Node from_wire(wire::Node::Reader in);

/// `out` must have one element for each problem.
void to_wire(const Problems& problems, capnp::List<wire::Problem>::Builder out);
Problems from_wire(capnp::List<wire::Problem>::Reader in);

}  // namespace orrery
