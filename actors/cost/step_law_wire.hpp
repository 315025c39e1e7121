#pragma once

#include "cost/law/step_law.hpp"
#include "schema/cost.capnp.h"

namespace orrery {

void to_wire(const StepLaw& law, wire::StepLaw::Builder out);
/// Throws std::invalid_argument for coefficients that could not price a step, such as negative
/// ones.
StepLaw from_wire(wire::StepLaw::Reader in);

}  // namespace orrery
