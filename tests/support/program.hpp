#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/node.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {

struct Finished {
  /// The exit status, or 128 and the signal.
  int status = 0;
  std::string out;
  std::string err;

  /// Standard output, parsed.
  Node json() const;
};

/// A program that runs beside the test, and is killed if the test ends first.
class Process {
 public:
  /// `command` is looked up in PATH. `folder` is its working folder; "" is the test's own.
  explicit Process(const std::vector<std::string>& command, const std::string& folder = "");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  /// Its standard error so far.
  std::string err() const { return output_.read("err"); }
  Finished wait();

 private:
  ScratchFolder output_;
  pid_t id_ = 0;
};

/// The built `orrery` with these arguments, for a `Process`.
std::vector<std::string> orrery_command(std::vector<std::string> arguments);

/// Runs the built `orrery` to its end.
Finished run_orrery(const std::vector<std::string>& arguments, const std::string& folder = "");

/// Polls until `holds`, and returns false if it has not after three minutes.
bool eventually(const std::function<bool()>& holds);

}  // namespace orrery::test
