#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace orrery {

/// Where a value came from: a file and line, or a flag. Line 0 means that there is no line.
struct Location {
  std::string file;
  int line = 0;

  bool operator==(const Location&) const = default;
};

/// Something that the user can put right.
struct Problem {
  Location where;
  std::string cause;
  std::string remedy;

  bool operator==(const Problem&) const = default;
};

using Problems = std::vector<Problem>;

/// The most problems that an InputError reports. A reader that has found more may stop.
constexpr std::size_t most_problems = 200;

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

void throw_if_any(const Problems& problems);

/// Runs `work`; if it throws an InputError, adds its problems to `problems` and returns false.
template <class Work>
bool collect(Problems& problems, Work&& work) {
  try {
    work();
    return true;
  } catch (const InputError& error) {
    problems.insert(problems.end(), error.problems().begin(), error.problems().end());
    return false;
  }
}

/// The user's text in quotes, shortened, with control characters escaped.
std::string in_quotes(std::string_view text);

/// A remedy for an unknown name: the nearest known one if it is close, or else all of them.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace orrery
