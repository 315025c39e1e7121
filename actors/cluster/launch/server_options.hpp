#pragma once

#include "cluster/launch/server_command.hpp"

namespace orrery {

/// One flag, variable, or key of a JSON value or a file of options.
struct ServerOption {
  /// As the flag table knows it. Keys within a value are joined to it by dots.
  std::string name;
  /// As it was typed, without its value.
  std::string typed;
  /// May be a secret. A switch has `true` or `false`, and the items of a list have spaces between.
  std::string value;
  /// Why it cannot be read, if it cannot. The cause follows `typed` in a sentence.
  std::optional<Problem> fault;
};

/// Of two options with one meaning, the engine takes the later. The model is the option `model`.
/// A file of options is found from `base_folder`. `release` may be empty, for the newest.
std::vector<ServerOption> server_options(const ServerCommand& command, const std::string& release,
                                         const std::string& base_folder);

/// Whether a shell would replace some of it, or its author meant the reader to.
bool is_unexpanded(const std::string& value);

}  // namespace orrery
