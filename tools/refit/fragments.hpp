#pragma once

#include "tools/refit/machine_fits.hpp"

namespace orrery::refit {

/// Writes kernels.yaml and shared.yaml into the machine's folder.
void write_fragments(const MachineFit& fit, const std::string& configs_folder);

}  // namespace orrery::refit
