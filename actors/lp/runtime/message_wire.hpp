#pragma once

#include "lp/message.hpp"
#include "schema/lp.capnp.h"

namespace orrery {

void to_wire(const Send& send, const Payload& payload, wire::Message::Builder& out);
/// The most that such a message takes beyond its own struct. Zero if it has only numbers.
std::size_t most_pointed_words(const Payload& payload);
void from_wire(const wire::Message::Reader& in, LpId sender, Message& message);

}  // namespace orrery
