#pragma once

#include <string_view>

#include "spec/machine/machine_spec.hpp"

namespace orrery {

/// The timing field at this dotted path: a derate, a latency, a host time, or one of `fitted_law:`,
/// which is added if the spec has none. Throws std::invalid_argument for any other path.
double& timing_field(MachineSpec& machine, std::string_view path);
double timing_value(MachineSpec machine, std::string_view path);

/// Multiplies it, as far as the bounds of a spec allow.
void scale_timing_field(MachineSpec& machine, std::string_view path, double ratio);

}  // namespace orrery
