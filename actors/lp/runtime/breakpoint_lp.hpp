#pragma once

#include <memory>

#include "clock/breakpoint.hpp"
#include "lp/runtime/lp.hpp"

namespace orrery {

/// Wraps the LP that a breakpoint names, so that no other LP pays for the check.
std::unique_ptr<Lp> with_breakpoint(std::unique_ptr<Lp> lp, Breakpoint breakpoint);

}  // namespace orrery
