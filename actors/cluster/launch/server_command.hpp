#pragma once

#include <map>

#include "cluster/launch/flag_table.hpp"

namespace orrery {

/// The command in a launch line that starts a server, and what the text around it adds.
struct ServerCommand {
  const FlagTable* table = nullptr;
  /// The words after the program.
  std::vector<std::string> arguments;
  /// Each as `NAME=VALUE`.
  std::vector<std::string> variables;
  /// From the tag of the engine's own image, if that is a release.
  std::string release;
  /// What earlier commands write to files, by `file_key` of their names.
  std::map<std::string, std::string> files;
};

/// Throws InputError unless exactly one command starts a server.
ServerCommand find_server_command(const std::string& line, const Location& where);

/// The same for the ways to spell one path: `./a` and `a`, or `${A}` and `$A`.
std::string file_key(std::string path);

}  // namespace orrery
