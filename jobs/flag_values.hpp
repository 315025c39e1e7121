#pragma once

// Each reads a flag's value, and throws InputError, naming the flag, unless it is within limits.
// A job holds the fields of its request to the same limits with them.

#include <cstdint>
#include <string>

#include "clock/time.hpp"

namespace orrery {

std::size_t threads_in(const std::string& text);
std::size_t nodes_in(const std::string& text);
std::int64_t seeds_in(const std::string& text);
std::int64_t gpus_in(const std::string& text);
/// A duration with a unit.
Time time_in(const std::string& text, const std::string& flag);
/// A rate, a speed-up or a price.
double amount_in(const std::string& text, const std::string& flag);

}  // namespace orrery
