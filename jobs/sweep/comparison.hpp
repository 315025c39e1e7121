#pragma once

// The statistics of a sweep. docs/sweeps.md gives the rules.

#include "orrery/sweep.hpp"

namespace orrery {

/// The mean, with Student's interval. That misses the true mean with the chance `risk`.
sdk::Estimate estimate_of(const std::vector<double>& samples, double risk = 0.05);

/// Null if the row does not have it.
const sdk::SweptFigure* figure_in(const sdk::SweepRow& row, std::string_view name);

/// Takes rows whose figures have `by_seed` alone, and fills in all but the texts.
/// `asked_for` are the figures to judge by, if the user named any.
void compare_rows(sdk::SweepResult& sweep, const std::vector<std::string>& asked_for);

}  // namespace orrery
