#pragma once

#include <string>

namespace orrery::refit {

/// Both files are like configs/evidence.yaml. Prints a line for each cell of the questions: the
/// level that such a run would get, if only the runs of the evidence had been measured.
void print_levels(const std::string& evidence_path, const std::string& questions_path);

}  // namespace orrery::refit
