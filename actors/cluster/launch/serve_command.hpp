#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/shell_word.hpp"
#include "cluster/deployment.hpp"

namespace orrery {

/// How to start one replica of a pool.
struct ServeCommand {
  /// For a POSIX shell. As a pool's `launch`, it gives the pool's settings again.
  std::string line;
  /// What the line cannot say. Each is one line of text.
  std::vector<std::string> notes;
};

/// `checkpoint` is a folder or a Hugging Face id. Without one, the line takes the model from the
/// variable MODEL.
ServeCommand serve_command(const Pool& pool, const ModelShape& model,
                           const std::optional<std::string>& checkpoint);

/// A command's line, with the server taking the shell's place.
std::string with_exec(std::string line);

}  // namespace orrery
