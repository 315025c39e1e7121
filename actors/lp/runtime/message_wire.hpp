#pragma once

#include "lp/message.hpp"
#include "schema/lp.capnp.h"

namespace orrery {

void to_wire(const Send& send, const Payload& payload, wire::Message::Builder out);
/// No message with that payload takes more of a frame.
std::size_t most_words(const Payload& payload);
/// Whether such a message has only numbers.
bool is_flat(const Payload& payload);
void from_wire(wire::Message::Reader in, LpId sender, Message& message);

}  // namespace orrery
