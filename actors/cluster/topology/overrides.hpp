#pragma once

#include <string>
#include <vector>

#include "base/node.hpp"

namespace orrery {

/// The value and all that is in it, as if written at `where`.
Node relocated(const Node& node, const Location& where);

/// A value typed on the command line: YAML if it is a map, a list, quoted or `null`, and otherwise
/// the text as it stands. Its location is `flag`.
Node parse_flag_value(const std::string& text, const std::string& flag);

/// Puts `value` at `path` in a topology, adding maps on the way. Throws InputError.
void override_key(Node& topology, const std::vector<std::string>& path, const Node& value);

/// Applies one `--set dotted.key=value`. Throws InputError.
void apply_assignment(Node& topology, const std::string& assignment);

/// The topology's pools, or the one that it gets when it names none.
std::vector<std::string> pool_names(const Node& topology);

}  // namespace orrery
