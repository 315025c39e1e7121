#pragma once

#include "lp/telemetry.hpp"
#include "schema/lp.capnp.h"

namespace orrery {

constexpr std::size_t most_sample_words =
    capnp::sizeInWords<wire::Sample>() + EngineTotals::fields.size() + 1 +
    histogram::count * (capnp::sizeInWords<wire::Histogram>() + Histogram().counts.size());

void write_totals(const EngineTotals& totals, capnp::List<std::int64_t>::Builder out);
EngineTotals read_totals(capnp::List<std::int64_t>::Reader in);

void write_sample(const EngineSample& sample, wire::Sample::Builder out);
SampleRef read_sample(wire::Sample::Reader in);

}  // namespace orrery
