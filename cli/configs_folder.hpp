#pragma once

#include <string>

namespace orrery {

/// Where the machines, models and engines that ship are.
std::string configs_folder();

}  // namespace orrery
