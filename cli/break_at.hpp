#pragma once

#include "orrery/run.hpp"

namespace orrery {

/// The value of `--break-at`, which stops in the debugger. Throws InputError.
sdk::BreakAt break_at_in(const std::string& text);

/// Throws InputError if none is attached.
void require_debugger();

/// Warns if the run has ended without stopping at `text`.
void warn_of_missed_breakpoint(const std::string& text, sdk::Time end);

}  // namespace orrery
