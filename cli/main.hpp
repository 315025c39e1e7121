#pragma once

#include "base/problem.hpp"
#include "cli/command.hpp"

namespace orrery {

/// Sets the process up, does the work, and prints what it throws. Returns the exit status.
int run_as_program(const std::function<ExitStatus()>& work);

/// `sdk::main` for a program that is more than an executable, such as a Python module. `words` are
/// its arguments, and `own_command` starts it again with the same extensions.
int run_program(const std::vector<std::string>& words, const sdk::Extensions& extensions,
                const std::vector<std::string>& own_command, const GpuProbe& probe_gpu = {},
                const TokenizerLoader& load_tokenizer = {});

/// What a program that is not the Python package says to a flag that needs it.
InputError needs_python_package(const std::string& flag);

}  // namespace orrery
