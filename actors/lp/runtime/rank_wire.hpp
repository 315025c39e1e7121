#pragma once

#include "lp/message.hpp"
#include "schema/lp.capnp.h"

namespace orrery {

// What a real engine's replica and its ranks send each other.

void write_order(const sdk::RankOrder& order, wire::RankOrder::Builder out);
OrderRef read_order(wire::RankOrder::Reader in);
std::size_t most_order_words(const sdk::RankOrder& order);

void write_turn(const sdk::RankTurn& turn, wire::RankTurn::Builder out);
TurnRef read_turn(wire::RankTurn::Reader in);
std::size_t most_turn_words(const sdk::RankTurn& turn);

}  // namespace orrery
