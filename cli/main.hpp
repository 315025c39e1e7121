#pragma once

#include "cli/command.hpp"

namespace orrery {

/// Sets the process up, does the work, and prints what it throws. Returns the exit status.
int run_as_program(const std::function<ExitStatus()>& work);

/// `sdk::main` for a program that is more than an executable, such as a Python module. `words` are
/// its arguments, and `own_command` starts it again with the same extensions.
int run_program(const std::vector<std::string>& words, const sdk::Extensions& extensions,
                const std::vector<std::string>& own_command);

}  // namespace orrery
