#pragma once

// What `compare` and `calibrate` print, as text and as JSON.

#include "base/node.hpp"
#include "orrery/calibrate.hpp"

namespace orrery {

std::string comparison_text(const sdk::CompareResult& result);
std::string calibration_text(const sdk::CalibrateResult& result);

Node to_node(const sdk::CompareResult& result);
Node to_node(const sdk::CalibrateResult& result);

}  // namespace orrery
