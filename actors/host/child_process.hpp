#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace orrery {

/// A process that this one has started, and that ends with this object at the latest.
/// It does not hear Ctrl-C, and what it prints goes to standard error.
class ChildProcess {
 public:
  enum class Kind {
    plain,
    /// It hears no signal to this process's group, and has no terminal.
    in_own_session,
    /// Whatever it starts ends with it, and they all end if this process is killed.
    with_descendants,
  };

  /// No shell is involved. Throws std::system_error if it cannot be started.
  ChildProcess(const std::vector<std::string>& command, Kind kind);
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
  /// Returns an error number, or 0.
  int start_keeper(const std::function<int(pid_t&)>& spawn);
  void end();

  /// With descendants, that of its keeper.
  pid_t id_ = 0;
  int input_ = -1;
  int keeper_link_ = -1;
  std::optional<int> status_;
};

}  // namespace orrery
