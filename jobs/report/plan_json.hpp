#pragma once

#include "base/node.hpp"
#include "orrery/plan.hpp"

namespace orrery {

/// The content of plan.json.
Node to_node(const sdk::PlanResult& plan);

/// The `winner` of a stored plan.json, but for its SLO. Throws if a key is missing.
sdk::Winner read_winner(const Node& winner);

/// A map as the installed headers have it, and back.
std::vector<sdk::KeyValue> key_values_of(const Node& map);
Node to_node(const std::vector<sdk::KeyValue>& values);

}  // namespace orrery
