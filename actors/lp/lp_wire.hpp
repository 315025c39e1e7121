#pragma once

#include "lp/report.hpp"
#include "schema/actor.hpp"
#include "schema/lp.capnp.h"
#include "spec/problem.hpp"

namespace orrery {

void to_wire(const Send& send, const Payload& payload, wire::Message::Builder out);
/// No message with that payload takes more of a frame.
std::size_t most_words(const Payload& payload);
/// Whether such a message has only numbers.
bool is_flat(const Payload& payload);
void from_wire(wire::Message::Reader in, LpId sender, Message& message);

Frame encode_report(const Report& report);
/// In place of a report: the LP has met bad input, and the run cannot go on.
Frame encode_refusal(const Problems& problems);

}  // namespace orrery
