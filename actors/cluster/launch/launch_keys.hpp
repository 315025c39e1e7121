#pragma once

#include "base/fields.hpp"

namespace orrery {

/// The topology with each pool's `launch` replaced by the keys that it stands for, and with the
/// lines' model unless it has its own. No later step sees a line, and so none sees a secret.
/// What could be read is there even if there are problems.
Node without_launch_lines(Node topology, Problems& problems);

/// Warns of what is under a pool's `unmodelled`.
void warn_of_unmodelled(const Fields& pool, Problems& warnings);

}  // namespace orrery
