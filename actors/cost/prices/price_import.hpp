#pragma once

#include <span>
#include <string>

#include "cost/prices/timing_files.hpp"
#include "spec/price_list.hpp"

namespace orrery {

struct ImportedTables {
  /// Where the timings came from, in a few words.
  std::string source;
  ListedTables tables;
  /// One for each operator that is left to the law because its shape was not measured.
  Problems warnings;
};

/// The tables of one model at one width, from the timings of one source. Throws InputError.
ImportedTables import_tables(std::span<const Timing> timings, const ModelShape& model,
                             const EngineSettings& settings);

/// Throws InputError if an LLMServingSim profile's meta.yaml is of another model or type.
void check_profile(const Node& meta, const ModelShape& model, const EngineSettings& settings);

}  // namespace orrery
