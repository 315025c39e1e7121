#pragma once

#include <string>

#include "base/node.hpp"

namespace orrery {

/// One HTML file that needs no other. `script`, one of `page_text`, shows the map `report`.
std::string page_of(const char* script, Node report);

/// The start of a report: the file that names the `model`, and the `traffic` section.
/// It has no folder's name, as a report is for sharing.
Node question_of(const Node& model, Node traffic);

/// A value to draw, which needs few digits.
Node plotted(double value);

}  // namespace orrery
