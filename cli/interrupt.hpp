#pragma once

namespace orrery {

/// From now on Ctrl-C, SIGTERM and a hang-up only set a flag, so that the work so far is written.
void catch_interrupts();
bool was_interrupted();

}  // namespace orrery
