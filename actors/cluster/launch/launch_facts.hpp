#pragma once

#include "cluster/launch/server_options.hpp"

namespace orrery {

/// What a launch line says, in the words of the flag tables.
struct LaunchFacts {
  /// Pool keys, and the terms of `launch_terms`.
  Node facts = Node::map();
  /// What it sets and Orrery does not tell apart, with no value that could be a secret.
  std::vector<std::string> unmodelled;
};

/// `beside` is the pool's other keys, with `model` if that is given. A value that one of them
/// replaces need not be legible, and a flag under its `unmodelled` is never refused.
LaunchFacts launch_facts(const FlagTable& table, const std::vector<ServerOption>& options,
                         const Node& beside, const Location& where, Problems& problems);

}  // namespace orrery
