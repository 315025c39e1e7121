#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace orrery::sdk {

/// Where a value came from: a file and line, or a flag. Line 0 means that there is no line.
struct Location {
  std::string file{};
  int line = 0;

  bool operator==(const Location&) const = default;
};

/// Something that the user can put right.
struct Problem {
  Location where{};
  std::string cause{};
  std::string remedy{};

  bool operator==(const Problem&) const = default;
};

using Problems = std::vector<Problem>;

/// "file:line: cause", then the remedy on an indented line.
std::string describe(const Problem& problem);

/// Bad input or a refusal, with every problem that was found.
class InputError : public std::runtime_error {
 public:
  explicit InputError(Problems problems);
  InputError(Location where, std::string cause, std::string remedy);

  const Problems& problems() const { return problems_; }

 private:
  Problems problems_;
};

/// The job was cancelled before it had any result.
class CancelledError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Another process of the job has died, or was given up on, before there was any result.
class HostLostError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace orrery::sdk
