#pragma once

#include <iosfwd>
#include <memory>
#include <string>

#include "lp/traffic/trace/trace_rows.hpp"

namespace orrery {

/// Reads an Azure, Vidur or BurstGPT trace, or the columns that `hints` names. `in` must outlive
/// the result. Throws InputError.
std::unique_ptr<TraceRows> read_csv_trace(std::istream& in, const std::string& file,
                                          const TraceHints& hints = {});

}  // namespace orrery
