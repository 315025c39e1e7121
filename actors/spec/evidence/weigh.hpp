#pragma once

#include "spec/evidence/machine_origin.hpp"

namespace orrery {

struct Weighed {
  sdk::EvidenceLevel level = sdk::EvidenceLevel::extrapolated;
  std::string nearest;
  /// Every figure has them.
  sdk::ExpectedRange factors;
};

/// How far a question is from the measured runs, and so how wrong its answer may be.
Weighed weigh(const sdk::RunTraits& question, MachineOrigin origin,
              const std::optional<OwnRuns>& own, const EvidenceTable& table);

}  // namespace orrery
