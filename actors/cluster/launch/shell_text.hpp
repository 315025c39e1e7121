#pragma once

#include <string>
#include <vector>

#include "base/problem.hpp"

namespace orrery {

struct ShellCommand {
  /// Without their quotes. Variables and substitutions stay as they were typed.
  std::vector<std::string> words;
  /// The file that `>` or `>>` names, if any.
  std::string output_file;
  bool appends = false;
  /// The text of its here-document, if any.
  std::string input;
};

/// Splits text as a POSIX shell would, but runs and expands nothing. It also mends what pasting
/// does to a command: spaces or a comment after a line's backslash, a lost backslash, curly quotes,
/// long dashes, a terminal's prompts. Throws InputError, which never quotes the text.
std::vector<ShellCommand> shell_commands(std::string text, const Location& where);

}  // namespace orrery
