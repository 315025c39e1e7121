#pragma once

#include <string>
#include <vector>

#include "orrery/problem.hpp"

namespace orrery {

using sdk::CancelledError;
using sdk::describe;
using sdk::HostLostError;
using sdk::InputError;
using sdk::Location;
using sdk::Problem;
using sdk::Problems;

/// The most problems that an InputError reports. A reader that has found more may stop.
constexpr std::size_t most_problems = 200;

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
