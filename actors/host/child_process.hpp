#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace orrery {

/// A process that this one has started, and that ends with this object at the latest.
/// It does not hear Ctrl-C, and what it prints goes to standard error.
class ChildProcess {
 public:
  /// No shell is involved. Throws std::system_error if it cannot be started.
  /// In a session of its own, it hears no signal to this process's group, and has no terminal.
  explicit ChildProcess(const std::vector<std::string>& command, bool has_own_session = false);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Writes a few kilobytes to its standard input, and closes that.
  void give_input(const std::string& text);
  /// Leaves its standard input open.
  void write_input(const std::string& text) const;
  /// Its exit status, or 128 and the signal, once it has ended.
  std::optional<int> status();

 private:
  pid_t id_ = 0;
  int input_ = -1;
  std::optional<int> status_;
};

}  // namespace orrery
