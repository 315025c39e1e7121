#pragma once

#include "cluster/control/guest.hpp"

namespace orrery {

/// Does searches for the plan that has sent `order`, until it is over. The files that they need are
/// kept in a private folder meanwhile. Throws InputError, or HostLostError.
void serve_plan(Guest& guest, const Control& order, const ServeOptions& options);

}  // namespace orrery
