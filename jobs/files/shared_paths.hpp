#pragma once

#include <optional>
#include <string>

#include "base/node.hpp"

namespace orrery {

// A result folder is made to be shared, so its files do not say where the user keeps things.

/// The way from `folder` to `path`, unless it would give an absolute path or the home folder away.
std::optional<std::string> discreet_path(const std::string& path, const std::string& folder);

/// The document with each absolute path in its texts made relative to the working folder or, where
/// that is not discreet, cut down to its name.
Node without_private_paths(const Node& document);

/// A resolved topology as it is stored in `folder`. Its trace is named by a discreet path if there
/// is one, and as `traces/NAME` if not. Where the trace really is, is noted in the user's own
/// state folder, by its digest.
Node topology_to_share(Node topology, const std::string& folder);

/// If the topology's trace is not at its path, takes the one that was noted with its digest.
Node with_trace_found(Node topology);

}  // namespace orrery
