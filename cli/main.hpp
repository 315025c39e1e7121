#pragma once

#include "cli/command.hpp"

namespace orrery {

/// Sets the process up, does the work, and prints what it throws. Returns the exit status.
int run_as_program(const std::function<ExitStatus()>& work);

}  // namespace orrery
