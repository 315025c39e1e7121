#pragma once

#include <iosfwd>

namespace orrery::refit {

/// Tells the fit of the software stacks how a run's typical steps depend on each timing field, so
/// that it need not simulate the run once for each field. Answers each line of JSON with one.
/// tools/accuracy/simulator.py asks, and surrogate.py says what the answers mean.
void answer_sensitivities(std::istream& questions, std::ostream& answers);

}  // namespace orrery::refit
