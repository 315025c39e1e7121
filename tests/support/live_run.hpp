#pragma once

#include "tests/support/program.hpp"

namespace orrery::test {

/// `orrery run` with `--control` and `--out`, going on beside a test in a folder of its own.
class LiveRun {
 public:
  /// `topology` is the file's text. `prefix` goes before the program, as `ip netns exec NAME` does.
  /// Returns once the control file is there.
  LiveRun(const std::string& topology, const std::vector<std::string>& flags,
          const std::vector<std::string>& prefix = {});

  const ScratchFolder& folder() const { return folder_; }
  std::string control() const { return folder_.path("control"); }
  Process& process() { return process_; }

  /// Runs `orrery COMMAND CONTROL ARGUMENTS...` to its end.
  Finished tell(const std::string& command, const std::vector<std::string>& arguments = {}) const;
  Node table() const { return tell("inspect", {"--json"}).json(); }
  bool reaches_pause() const;
  /// The processes that the run has started as nodes, in order.
  std::vector<pid_t> nodes() const;
  /// summary.json and requests.csv, once it has ended.
  std::string result() const;

 private:
  std::vector<std::string> prefix_;
  ScratchFolder folder_;
  Process process_;
};

/// summary.json and requests.csv from a plain run of the topology.
std::string result_of(const std::string& topology, const std::vector<std::string>& flags = {});

/// Whether the process has ended, reaped or not.
bool is_gone(pid_t process);
/// Whether none of its threads is running or ready to run.
bool is_asleep(pid_t process);

}  // namespace orrery::test
