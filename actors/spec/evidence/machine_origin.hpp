#pragma once

#include "spec/evidence/measured_cells.hpp"
#include "spec/machine/fragment.hpp"

namespace orrery {

/// Whose a machine's timing constants are, a calibration aside. From the surest to the least sure.
enum class MachineOrigin : std::uint8_t {
  /// It is as it ships, and its constants are its own.
  shipped,
  /// It ships, but its host or its links were changed.
  altered,
  /// Most of its constants are another machine's.
  transferred,
  /// It does not ship, or its GPU or its law was changed.
  written,
};

/// The notes of a fragment by `orrery calibrate` hold these words, in every release.
constexpr std::string_view calibration_mark = "benchmark run";

/// These two take a valid, merged spec.
MachineOrigin origin_of(const Fragment& given);
std::optional<OwnRuns> own_runs_of(const Node& machine);

}  // namespace orrery
