#pragma once

#include <chrono>

namespace orrery {

/// From now on Ctrl-C, SIGTERM and a hang-up only set a flag, so that the work so far is written.
/// Another ends the process, but only after `patience`: tools such as timeout send one signal
/// twice.
void catch_interrupts(std::chrono::seconds patience = std::chrono::seconds(3));
bool was_interrupted();

}  // namespace orrery
