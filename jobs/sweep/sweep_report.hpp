#pragma once

#include "base/node.hpp"
#include "orrery/sweep.hpp"

namespace orrery {

/// A, B, ... Z, AA, AB and so on.
std::string row_label(std::size_t index);
/// Such as `B (router.policy=random)`.
std::string row_name(const sdk::SweepRow& row);
/// The row's verdict in a sentence.
std::string row_answer(const sdk::SweepRow& row, const sdk::SweepResult& sweep);

std::string sweep_text(const sdk::SweepResult& sweep);
std::string sweep_csv(const sdk::SweepResult& sweep);
Node to_node(const sdk::SweepResult& sweep);

}  // namespace orrery
