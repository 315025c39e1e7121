#pragma once

#include <array>

#include "base/fields.hpp"
#include "orrery/evidence.hpp"

namespace orrery {

constexpr std::array<std::string_view, 3> evidence_level_names{"measured", "similar",
                                                               "extrapolated"};

/// Measured runs of one model, machine, engine and kind of layout.
struct MeasuredCell {
  sdk::RunTraits traits;
  std::int64_t runs = 0;
};

/// What a prediction is multiplied by to give the ends of its expected range.
struct ErrorFactors {
  sdk::Range mean_tpot;
  sdk::Range mean_ttft;
  sdk::Range split_mean_ttft;
  sdk::Range output_throughput;
};

/// configs/evidence.yaml.
struct EvidenceTable {
  std::array<ErrorFactors, evidence_level_names.size()> factors_by_level;
  std::vector<MeasuredCell> cells;
};

/// The `calibration` of a machine: the user's own runs, and the fit's error on those left out.
struct OwnRuns {
  MeasuredCell cell;
  /// As the left-out errors gave them. The runs may lack a figure, and one run has none.
  sdk::ExpectedRange factors;
};

/// Throws InputError.
EvidenceTable read_evidence_table(const Node& document);
/// What that gives for configs/evidence.yaml. The build reads it: see tools/embed.
EvidenceTable shipped_evidence();

/// Reads the map under `key`, which must be there. Its problems go to `parent`.
OwnRuns read_own_runs(const Fields& parent, std::string_view key);

/// Widens the cell to hold one more run.
void add_run(MeasuredCell& cell, const sdk::RunTraits& run);

Node to_node(const sdk::Range& range);
Node to_node(const OwnRuns& own);
Node to_node(const sdk::ExpectedRange& range);
Node to_node(const sdk::Evidence& evidence);

}  // namespace orrery
