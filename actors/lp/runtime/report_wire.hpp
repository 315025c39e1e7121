#pragma once

#include "base/problem.hpp"
#include "lp/report.hpp"
#include "schema/actor.hpp"

namespace orrery {

Frame encode_report(const Report& report);
/// In place of a report: the LP has met bad input, and the run cannot go on.
Frame encode_refusal(const Problems& problems);

/// Reads what an LP sent to the driver. Throws InputError if the LP met bad input.
/// Given `itl_buckets`, an engine's go there, and its report keeps only their moments.
Report decode_report(const Frame& frame, Distribution* itl_buckets = nullptr);

}  // namespace orrery
