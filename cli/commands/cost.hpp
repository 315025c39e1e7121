#pragma once

#include "cli/command.hpp"

namespace orrery {

/// The subcommands of `orrery cost`.
Command cost_import_command();
Command cost_price_command();

}  // namespace orrery
