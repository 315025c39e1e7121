#pragma once

#include <string>

#include "orrery/evidence.hpp"

namespace orrery {

/// The section that says how sure a run's result is, or a plan's winner.
std::string sureness_text(const sdk::ExpectedRange& range, const sdk::Evidence& evidence);

}  // namespace orrery
